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
  /// `interrupt` must outlive this.
  TableAccess(std::shared_ptr<const Table> table, std::shared_ptr<MemoryBudget> budget,
              const Interrupt& interrupt)
      : table_(std::move(table)),
        budget_(std::move(budget)),
        interrupt_(interrupt),
        cache_(*table_, *budget_, interrupt),
        lookup_(table_, cache_, *budget_) {}

  const Table& table() const { return *table_; }
  /// Holds the values of whichever columns a batch lacks.
  BlockCache& cache() { return cache_; }
  /// Closes the files that were kept open, which a table must do between statements.
  void release_files();

  struct Opened {
    std::unique_ptr<BatchSource> source;  ///< This object must outlive it.
    uint64_t unskipped = 0;               ///< How many of its first rows are still to be left out.
  };
  Opened open(Query query);

 private:
  uint64_t skip_by_position(Query& query) const;
  std::unique_ptr<BatchSource> open_source(Query query);

  std::shared_ptr<const Table> table_;
  std::shared_ptr<MemoryBudget> budget_;
  const Interrupt& interrupt_;
  BlockCache cache_;
  Lookup lookup_;
  std::shared_ptr<const File> lone_file_;
};

}  // namespace pq
