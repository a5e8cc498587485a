#pragma once

#include <memory>
#include <vector>

#include "reader/access/cache/chunk_blocks.h"
#include "reader/access/cache/miss_pattern.h"
#include "reader/access/cache/spilled_column.h"
#include "reader/scan/prefetch/probe_prefetch.h"

namespace pq {

/// One column's part of a `BlockCache`: its blocks, within the budget. Not thread-safe.
class CachedColumn {
 public:
  /// What the columns of a cache have in common.
  struct Shared {
    std::shared_ptr<const Table> table;
    const Resources& resources;
    ProbePrefetch prefetch;
    std::shared_ptr<const File> pinned_file = nullptr;  ///< The one that was read last.
    size_t filled_bytes = 0;                            ///< Of whole columns, in this statement.
    std::optional<MemoryReuse> memory_reuse = std::nullopt;  ///< From the statement's first miss.
  };

  CachedColumn(Shared& shared, size_t column);

  /// These last until the budget is next used.
  Block& block(uint64_t position) {
    const Shortcut& shortcut = shortcuts_[position >> shortcut_shift_];
    if (!shortcut.rows.contains(position)) return find_or_load(position);
    shortcut.chunk->touch();
    return *shortcut.block;
  }
  const PageZones& page_zones(size_t group);

  const SpilledColumn* spilled() const { return spilled_.get(); }
  void end_statement();

 private:
  // Whole chunks are evicted, because their blocks share a dictionary.
  struct CachedChunk final : MemoryBudget::Evictable {
    CachedChunk(CachedColumn& cached_column, size_t row_group);
    void evict() noexcept override;

    CachedColumn& column;
    size_t group;
    std::unique_ptr<ChunkBlocks> blocks;  // Null once evicted.
  };
  // The block that last served a stretch of positions.
  struct Shortcut {
    Range rows;
    Block* block = nullptr;
    CachedChunk* chunk = nullptr;
  };

  const Table& table() const { return *shared_.table; }
  CachedChunk& chunk(size_t group);
  void pin(size_t group);
  void forget_shortcuts(size_t group) noexcept;
  Block& find_or_load(uint64_t position);
  void apply(MissPattern::Remedy remedy);
  void fill_ahead(size_t first_group, uint64_t most_rows);
  /// Decodes these row groups on all cores. Returns the bytes that they then take.
  size_t fill(Range groups);
  void spill();

  Shared& shared_;
  size_t column_;
  std::vector<std::unique_ptr<CachedChunk>> chunks_;  // For each row group.
  unsigned shortcut_shift_;
  std::vector<Shortcut> shortcuts_;
  // These concern the running statement.
  MissPattern misses_;
  bool has_filled_ = false;
  bool has_tried_spilling_ = false;
  std::unique_ptr<SpilledColumn> spilled_;
};

}  // namespace pq
