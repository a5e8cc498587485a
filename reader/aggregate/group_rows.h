#pragma once

#include "reader/aggregate/group_table.h"
#include "reader/aggregate/stored_times.h"

namespace pq {

/// Delivers the groups of a table, as `Aggregation` describes them.
class GroupRows {
 public:
  /// `query` and `times` must outlive it.
  GroupRows(std::unique_ptr<GroupTable> groups, const AggregateQuery& query,
            const StoredTimes& times, Results form, const Interrupt& interrupt);

  /// Replaces `batch` with one row or more, or returns false at the end. Its texts may point
  /// into this object.
  bool next(Batch& batch);

 private:
  /// Calls `keeps` with the aggregate's result for each group, and drops those that it refuses.
  template <class Keeps>
  void keep_groups(size_t aggregate, const Interrupt& interrupt, const Keeps& keeps);
  void keep_leaders(const Leaders& leaders, const Interrupt& interrupt);
  void sort(const Interrupt& interrupt);
  bool next_distinct_values(Batch& batch);
  void start_batch(std::span<const uint32_t> groups, Batch& batch);
  /// Makes the expression's values SQL values, and may spoil `values`. Texts stay where they are,
  /// since a long one may be part of every group's key.
  void deliver(NodeId expression, Vector& values, Vector& out) const;

  std::unique_ptr<GroupTable> groups_;
  const AggregateQuery& query_;
  const StoredTimes& times_;
  Results form_;
  Buffer<uint32_t> order_;
  size_t next_group_ = 0;
  size_t next_aggregate_ = 0;
  size_t next_pair_ = 0;
  Vector scratch_;
};

}  // namespace pq
