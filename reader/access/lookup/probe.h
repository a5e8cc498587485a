#pragma once

// Sources of rows for repeated look-ups. Their batches hold positions only: values are fetched
// from the block cache if and when they are asked for. Arguments must outlive the source.

#include <memory>
#include <optional>

#include "reader/access/cache/block_cache.h"
#include "reader/access/lookup/key_index.h"
#include "reader/filter/matcher.h"
#include "reader/scan/batch.h"
#include "reader/scan/scan_request.h"

namespace pq {

/// Follows one chain of an index, and keeps the rows in `rows` that pass `filters`.
class ChainProbe final : public BatchSource {
 public:
  ChainProbe(const ChainIndex& index, uint32_t first, Ranges rows, Filters filters,
             BlockCache& cache, const Interrupt& interrupt)
      : index_(index),
        next_(first),
        rows_(std::move(rows)),
        filters_(std::move(filters)),
        cache_(cache),
        interrupt_(interrupt) {}

  bool next(Batch& batch) override;

 private:
  const ChainIndex& index_;
  uint32_t next_;
  Ranges rows_;
  Filters filters_;
  BlockCache& cache_;
  const Interrupt& interrupt_;
  size_t batch_rows_ = 8;
};

/// Searches the cached blocks of some rows: by bisection where the first filter's column is
/// sorted, and otherwise row by row.
class BlockProbe final : public BatchSource {
 public:
  BlockProbe(Ranges rows, Filters filters, BlockCache& cache, Counter& effort,
             const Interrupt& interrupt)
      : rows_(std::move(rows)),
        filters_(std::move(filters)),
        cache_(cache),
        effort_(effort),
        interrupt_(interrupt) {}

  bool next(Batch& batch) override;

 private:
  void search_next_block(Buffer<int64_t>& found);
  void test_each(const Block& block, Range rows, Buffer<int64_t>& found);

  Ranges rows_;
  Filters filters_;
  BlockCache& cache_;
  Counter& effort_;
  const Interrupt& interrupt_;
  size_t next_range_ = 0;
  uint64_t next_position_ = 0;
  uint64_t stride_ = 1024;
  std::optional<Matcher> matcher_;
};

}  // namespace pq
