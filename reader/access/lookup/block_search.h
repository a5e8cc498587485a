#pragma once

#include <memory>
#include <span>

#include "reader/access/lookup/lookup.h"
#include "reader/filter/matcher.h"

namespace pq {

/// Searches the cached blocks of some rows: by bisection where the first filter's column is sorted,
/// and otherwise row by row.
class BlockSearch final : public Lookup {
 public:
  BlockSearch(History& history, Ranges rows, Filters filters, BlockCache& cache)
      : Lookup(history, std::move(filters), cache),
        rows_(std::move(rows)),
        cost_at_start_(history.cost->value()) {}

  bool next(Batch& batch) override;
  bool restart() override;

 private:
  static constexpr uint64_t first_stride = 64;

  void search_next_block(Buffer<int64_t>& found);
  /// Each adds the matches among `rows`, or among their start, and returns where it stopped.
  uint64_t search(Block& block, Range rows, Buffer<int64_t>& found);
  uint64_t bisect(const Block& block, Range rows, Buffer<int64_t>& found);
  uint64_t test_each(const Block& block, Range rows, Buffer<int64_t>& found);
  uint64_t take_all(Range rows, Buffer<int64_t>& found);

  Ranges rows_;
  uint64_t cost_at_start_;  // The history's.
  size_t next_range_ = 0;
  uint64_t next_position_ = 0;
  uint64_t stride_ = first_stride;  // Grows, since EXISTS wants one row and a join all of them.
  std::unique_ptr<Matcher> matcher_;
};

/// Drops the positions of rows that are deleted or fail a filter.
void keep_passing(std::span<const ColumnFilter> filters, BlockCache& cache,
                  Buffer<int64_t>& positions);

}  // namespace pq
