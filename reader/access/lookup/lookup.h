#pragma once

#include <list>
#include <memory>
#include <optional>

#include "reader/access/cache/block_cache.h"
#include "reader/access/lookup/key_index.h"
#include "reader/access/query.h"
#include "reader/scan/batch.h"

namespace pq {

/// Serves queries that come again and again with other values, as a join's probes do.
///
/// The first of a kind are left to a scan. Later ones search cached blocks if statistics narrow
/// them enough, and use an index once their total effort is set to pass that of building it.
/// Not thread-safe; its arguments must outlive it, and it its sources.
class Lookup {
 public:
  Lookup(std::shared_ptr<const Table> table, BlockCache& cache, MemoryBudget& budget)
      : table_(std::move(table)), cache_(cache), budget_(budget) {}

  struct Outcome {
    /// Null if a scan should run instead, and add to `effort`.
    std::unique_ptr<BatchSource> source;
    std::shared_ptr<Counter> effort;
  };

  /// Counts the query in the table's statistics, and narrows its rows to the groups that may
  /// match. A source takes over the query's rows and filters, and ignores its order.
  Outcome open(Query& query, const Interrupt& interrupt);

 private:
  /// Queries whose equalities are on the same columns.
  struct History {
    std::vector<KeyColumn> key;
    uint64_t queries = 0;
    std::shared_ptr<Counter> effort = std::make_shared<Counter>();
    bool tried_index = false;
    std::unique_ptr<ChainIndex> chains;
    std::unique_ptr<SignatureIndex> signatures;
    std::optional<MemoryBudget::Reservation> reservation;
  };

  static bool is_lookup(const History& history, const Query& query);
  History& history_of(Filters& filters);
  void build_index_if_due(History& history, bool is_in_loop, const Interrupt& interrupt);
  std::unique_ptr<BatchSource> probe_index(History& history, Query& query,
                                           const Interrupt& interrupt);
  std::optional<Ranges> narrow_to_pages(const Query& query, uint64_t& effort);

  std::shared_ptr<const Table> table_;
  BlockCache& cache_;
  MemoryBudget& budget_;
  std::list<History> histories_;
  std::vector<KeyColumn> key_;
  std::vector<uint64_t> hashes_;
};

}  // namespace pq
