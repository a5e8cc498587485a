#pragma once

#include <memory>
#include <span>

#include "reader/access/cache/block_cache.h"
#include "reader/access/history.h"
#include "reader/filter/matcher.h"
#include "reader/scan/batch.h"

namespace pq {

/// Searches the cached blocks of some rows: by bisection where the first filter's column is sorted,
/// and otherwise row by row. Its batches hold positions only. References must outlive it.
class BlockSearch final : public BatchSource {
 public:
  BlockSearch(History& history, Ranges rows, Filters filters, BlockCache& cache)
      : history_(history), rows_(std::move(rows)), filters_(std::move(filters)), cache_(cache) {}

  bool next(Batch& batch) override;

 private:
  void search_next_block(Buffer<int64_t>& found);
  /// Each adds the matches among `rows`, or among their start, and returns where it stopped.
  uint64_t search(Block& block, Range rows, Buffer<int64_t>& found);
  uint64_t bisect(const Block& block, Range rows, Buffer<int64_t>& found);
  uint64_t test_each(const Block& block, Range rows, Buffer<int64_t>& found);
  uint64_t take_all(Range rows, Buffer<int64_t>& found);

  History& history_;
  Ranges rows_;
  Filters filters_;
  BlockCache& cache_;
  size_t next_range_ = 0;
  uint64_t next_position_ = 0;
  uint64_t stride_ = 64;  // Grows, since EXISTS wants one row and a join all of them.
  std::unique_ptr<Matcher> matcher_;
};

/// Drops the positions of rows that are deleted or fail a filter.
void keep_passing(std::span<const ColumnFilter> filters, BlockCache& cache,
                  Buffer<int64_t>& positions);

}  // namespace pq
