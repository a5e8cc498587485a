#pragma once

#include <list>
#include <memory>
#include <vector>

#include "reader/access/lookup/kept_index.h"
#include "reader/access/lookup/key.h"
#include "reader/access/query.h"

namespace pq {

/// Fetching a row alone costs as much as scanning this many.
inline constexpr uint64_t scanned_rows_per_fetch = 256;

/// What is known of earlier queries of one kind: those with equalities on the same columns or, if
/// they have none, those whose first filter is on the same column.
struct History {
  History(std::vector<KeyColumn> key_columns, size_t filtered, double rows, MemoryBudget& budget)
      : key(std::move(key_columns)), first_filtered(filtered), rows_per_key(rows), index(budget) {}

  void count_query() {
    ++queries;
    ++queries_in_cost;
  }

  const std::vector<KeyColumn> key;
  const size_t first_filtered;
  const double rows_per_key;  ///< An estimate.
  uint64_t queries = 0;
  uint64_t rows_from_cache = 0;
  uint64_t scans_in_a_row = 0;  ///< How many of the statement's last queries were no look-ups.
  /// What the queries have cost, in rough nanoseconds, and how many they were, since the index was
  /// last built or lost.
  std::shared_ptr<Counter> cost = std::make_shared<Counter>();
  uint64_t queries_in_cost = 0;
  KeptIndex index;
};

/// The histories of a table's queries. The arguments must outlive it. Not thread-safe.
class Histories {
 public:
  Histories(const Table& table, MemoryBudget& budget) : table_(table), budget_(budget) {}

  /// Moves the filters that are to find the rows to the front: those of the key, unless it has so
  /// many rows that something else is better. The result lasts as long as this object.
  History& classify(Query& query);

  void end_statement();

 private:
  History& find_or_add(const Filters& filters);

  const Table& table_;
  MemoryBudget& budget_;
  std::list<History> histories_;
  std::vector<KeyColumn> key_;
};

}  // namespace pq
