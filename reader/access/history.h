#pragma once

#include <list>
#include <memory>
#include <vector>

#include "reader/access/lookup/kept_index.h"
#include "reader/access/lookup/key.h"
#include "reader/access/query.h"

namespace pq {

/// What is known of earlier queries of one kind: those with equalities on the same columns or, if
/// they have none, those whose first filter is on the same column.
struct History {
  History(std::vector<KeyColumn> key_columns, size_t filtered, MemoryBudget& budget)
      : key(std::move(key_columns)), first_filtered(filtered), index(budget) {}

  const std::vector<KeyColumn> key;
  const size_t first_filtered;
  uint64_t queries = 0;
  uint64_t rows_from_cache = 0;
  /// What the queries have cost, in rough nanoseconds, and how many they were, since the index was
  /// last built or lost.
  std::shared_ptr<Counter> cost = std::make_shared<Counter>();
  uint64_t queries_in_cost = 0;
  KeptIndex index;
};

/// The histories of a table's queries. `budget` must outlive it. Not thread-safe.
class Histories {
 public:
  explicit Histories(MemoryBudget& budget) : budget_(budget) {}

  /// Moves the filters of the key to the front. The result lasts as long as this object.
  History& classify(Filters& filters);

  void end_statement();

 private:
  MemoryBudget& budget_;
  std::list<History> histories_;
  std::vector<KeyColumn> key_;
};

}  // namespace pq
