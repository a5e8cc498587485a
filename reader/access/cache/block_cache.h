#pragma once

#include <memory>
#include <string>
#include <vector>

#include "reader/access/cache/block.h"
#include "reader/base/cache.h"
#include "reader/base/interrupt.h"
#include "reader/context/memory_budget.h"
#include "reader/filter/page_zones.h"
#include "reader/scan/table.h"

namespace pq {

/// Random access to a table's values, through decoded blocks that outlast any one query.
/// Not thread-safe; its arguments must outlive it and the blocks.
class BlockCache {
 public:
  BlockCache(const Table& table, const MemoryBudget& budget, Interrupt interrupt = {});
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache();

  const Table& table() const { return table_; }

  /// The block of `column` that holds `position`.
  const std::shared_ptr<Block>& block(size_t column, uint64_t position) {
    std::shared_ptr<Block>& recent = recent_[column];
    if (!recent || !recent->rows().contains(position)) recent = find_or_load(column, position);
    return recent;
  }

  /// The SQL value, which lasts until the next call for this column or a change to `scratch`.
  Value value(size_t column, uint64_t position, std::string& scratch);

  /// The page zones of a leaf column in a row group. They last until the next call.
  const PageZones& page_zones(size_t column, size_t group);

  /// Evicts whatever the budget no longer has room for.
  void trim() { chunks_.set_capacity(budget_.available()); }

  /// Closes the file that was read last, which a table must not keep open between statements.
  void release_file() { pinned_file_.reset(); }

 private:
  class CachedChunk;

  /// The blocks of one column that had to be loaded.
  struct Misses {
    uint64_t blocks = 0;
    uint64_t rows = 0;
    uint64_t bytes = 0;
    uint64_t backward_jumps = 0;
    uint64_t last_position = 0;
    bool filled = false;
  };

  std::shared_ptr<Block> find_or_load(size_t column, uint64_t position);
  std::shared_ptr<CachedChunk> chunk(size_t column, size_t group);
  void note_miss(size_t column, const Block& block);
  void fill(size_t column);
  void pin(size_t group);
  void account(size_t column, size_t group, const std::shared_ptr<CachedChunk>& grown);
  uint64_t key(size_t column, size_t group) const { return group * recent_.size() + column; }

  const Table& table_;
  const MemoryBudget& budget_;
  Interrupt interrupt_;
  // Whole chunks are evicted, because their blocks share a dictionary.
  Cache<uint64_t, CachedChunk> chunks_;
  std::vector<std::shared_ptr<Block>> recent_;  // For each column.
  std::vector<Misses> misses_;                  // For each column.
  std::shared_ptr<const File> pinned_file_;
};

}  // namespace pq
