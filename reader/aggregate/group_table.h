#pragma once

#include "reader/aggregate/distinct_values.h"
#include "reader/compute/evaluator.h"

namespace pq {

/// The groups of the rows that one worker has seen, each with the state of every aggregate.
/// Groups are numbered from 0. Not thread-safe; `query` must outlive it.
class GroupTable {
 public:
  explicit GroupTable(const AggregateQuery& query);

  /// Adds the rows of the frame that `values` has started. Rows must come in order of position.
  void add(Evaluator& values, size_t rows, uint64_t position);
  /// Adds rows that share the keys of a one-row frame, given each aggregate's partial result.
  void add_partials(Evaluator& values, std::span<const Value> partials, uint64_t position);
  void merge(const GroupTable& other, const Interrupt& interrupt);

  /// Whether two groups, or two of a group's distinct values, may be equal in SQL.
  bool mixes_numbers() const;
  /// Makes final results of DISTINCT aggregates available. No rows may be added afterwards.
  void close(const Interrupt& interrupt);

  size_t size() const { return keys_.size(); }
  const KeyIds& keys() const { return keys_; }
  /// For each group, a number that sorts as the position of its first row does.
  const Vector& first_rows() const { return first_rows_; }
  /// Fills the empty `out`. Until `close`, a DISTINCT aggregate has no results, only its values.
  void results(size_t aggregate, Results form, std::span<const uint32_t> groups, Vector& out) const;
  const DistinctValues& distinct_values(size_t aggregate) const {
    return *states_[state_of_[aggregate]].distinct;
  }

  size_t bytes() const;

 private:
  struct State {
    NodeId argument;
    std::unique_ptr<Accumulator> accumulator;
    std::unique_ptr<DistinctValues> distinct;
  };

  GroupedRows find_groups(Evaluator& values, size_t rows, uint64_t position);
  void grow();

  const AggregateQuery& query_;
  KeyIds keys_;
  Vector first_rows_;
  std::vector<State> states_;
  std::vector<size_t> state_of_;  // By aggregate. The kinds of sum of one argument share a state.
  Buffer<uint32_t> groups_;
};

}  // namespace pq
