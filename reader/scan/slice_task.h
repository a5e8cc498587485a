#pragma once

#include <memory>

#include "reader/scan/group_scan.h"
#include "reader/scan/read_ahead.h"

namespace pq {

class ScanPrefetch;

/// Scans a stretch of one row group: filters narrow a window of rows, and the other columns then
/// decode only what is left.
class SliceTask final : public Task {
 public:
  /// `slice` counts rows within the group. `prefetch` is null until a scan meets a remote file.
  SliceTask(std::shared_ptr<GroupScan> scan, Range slice, std::shared_ptr<ScanPrefetch> prefetch)
      : scan_(std::move(scan)), slice_(slice), prefetch_(std::move(prefetch)) {}

  const RowGroup& group() const { return scan_->columns().group(); }

  bool step(Batch& batch) override;
  size_t held_bytes() const override;

 private:
  bool has_unexamined_rows() const { return next_range_ < rows_.size(); }
  size_t examine_window();
  void select_window(size_t width);
  size_t rows_to_append(size_t most) const;
  size_t value_bytes(const Batch& batch, size_t column_count) const;
  void append_positions(const Selection& rows, Batch& batch) const;
  void append_columns(const Selection& rows, size_t column_count, Batch& batch);
  uint64_t opening_bytes(size_t column_count) const;

  std::shared_ptr<GroupScan> scan_;
  Range slice_;
  std::shared_ptr<ScanPrefetch> prefetch_;
  std::unique_ptr<GroupReaders> readers_;

  Ranges rows_;
  size_t next_range_ = 0;
  uint64_t next_row_ = 0;

  Selection matched_;  // Rows that passed the filters and are not yet in a batch.
  Buffer<uint32_t> offsets_;
  // Rows are appended in growing numbers, since nothing tells their size before they are read.
  size_t append_rows_ = 1;
};

}  // namespace pq
