#pragma once

#include <memory>
#include <optional>

#include "reader/access/cache/block_cache.h"
#include "reader/access/history.h"
#include "reader/scan/batch.h"

namespace pq {

/// Finds the rows of one key through the history's `RowIndex`, and keeps those that are among
/// `rows`, if given, and pass the filters. Its batches hold positions only. References must outlive
/// it.
class IndexProbe final : public BatchSource {
 public:
  IndexProbe(History& history, std::optional<Ranges> rows, Filters filters, BlockCache& cache,
             bool is_counted);

  bool next(Batch& batch) override;

 private:
  History& history_;
  std::shared_ptr<RowIndex> index_;
  uint32_t fingerprint_;
  std::optional<Ranges> rows_;
  Filters filters_;
  size_t certain_filters_ = 0;  // The index vouches for this many of the first.
  BlockCache& cache_;
  bool is_yet_to_count_;
  std::optional<uint32_t> previous_;
  size_t batch_rows_ = 8;  // 0 at the end.
};

}  // namespace pq
