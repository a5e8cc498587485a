#pragma once

#include <memory>

#include "reader/access/cache/block_cache.h"
#include "reader/access/lookup/lookup.h"
#include "reader/access/query.h"
#include "reader/context/memory_budget.h"

namespace pq {

/// Answers queries on one version of a table, each by a scan, a look-up or a sort, and keeps what
/// they can share within a memory budget. Not thread-safe.
class TableAccess {
 public:
  TableAccess(std::shared_ptr<const Table> table, size_t memory, const Interrupt& interrupt)
      : table_(std::move(table)),
        budget_(memory),
        cache_(*table_, budget_, interrupt),
        lookup_(table_, cache_, budget_) {}

  const Table& table() const { return *table_; }

  /// Holds the values of whichever columns a batch lacks.
  BlockCache& cache() { return cache_; }

  /// Drops the query's first `count` rows if it can tell which they are without reading any, and
  /// returns how many are left to skip.
  uint64_t skip_by_position(Query& query, uint64_t count) const;

  /// Reads what the query probably will, so as to throw now any error that it would meet.
  void rehearse(Query query, const Interrupt& interrupt);

  /// This object and `interrupt` must outlive the source.
  std::unique_ptr<BatchSource> open(Query query, const Interrupt& interrupt);

 private:
  std::shared_ptr<const Table> table_;
  MemoryBudget budget_;
  BlockCache cache_;
  Lookup lookup_;
};

}  // namespace pq
