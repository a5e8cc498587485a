#pragma once

#include "reader/aggregate/group_rows.h"
#include "reader/aggregate/grouping_scan.h"
#include "reader/context/memory_budget.h"
#include "reader/scan/lazy_table.h"

namespace pq {

/// Runs an `AggregateQuery` within a memory budget. Its batches have the keys, then the aggregates,
/// then a number that sorts as the groups' first rows do.
///
/// *Final* results have one row for each group. *Partial* ones come when the groups outgrow the
/// budget, when keys such as 1 and 1.0 are equal in SQL, or when the query asks for them. A group
/// may then have several rows. A DISTINCT aggregate has no partial result: each of its values gets
/// a row of its own, in which the other aggregates are NULL.
///
/// Any call may throw `Declined`. Not thread-safe.
class Aggregation {
 public:
  /// Scans the table, or as much as the budget allows. `budget` and `interrupt` must outlive it.
  Aggregation(LazyTable& table, const AggregateQuery& query, MemoryBudget& budget,
              const Interrupt& interrupt);

  Results form() const { return form_; }

  /// Replaces `batch` with one row or more, or returns false at the end. Its texts last until the
  /// next call.
  bool next(Batch& batch);

 private:
  void start(const Ranges& rows);
  void scan_more();
  void merge_tables();

  MemoryReuse memory_reuse_;
  std::shared_ptr<const Table> table_;
  AggregateQuery query_;
  StoredTimes times_;
  size_t max_group_bytes_;
  MemoryBudget::Reservation reservation_;
  const Interrupt& interrupt_;

  Results form_ = Results::partial;
  std::optional<GroupingScan> scan_;  // Until it has finished.
  GroupTables tables_;                // Those that are still to be delivered.
  std::optional<GroupRows> rows_;
};

}  // namespace pq
