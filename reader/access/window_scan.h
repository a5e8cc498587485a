#pragma once

#include <memory>
#include <optional>

#include "reader/scan/scan.h"

namespace pq {

/// Scans an unfiltered request for a consumer that will probably look only at the rows between an
/// OFFSET and a LIMIT. Those before come as bare positions, unless a value is asked for after all.
/// Those after are not read ahead.
class WindowScan final : public BatchSource {
 public:
  /// The request's limit includes the offset. `interrupt` must outlive the scan.
  WindowScan(std::shared_ptr<const Table> table, ScanRequest request, uint64_t offset,
             const Interrupt& interrupt)
      : table_(std::move(table)),
        request_(std::move(request)),
        rows_to_pass_(offset),
        interrupt_(interrupt) {
    if (offset != 0) request_.rows = request_.rows.subtract(table_->deleted());
  }

  bool next(Batch& batch) override;
  void want(size_t column) override;

 private:
  void pass_over(Batch& batch);
  void start_scan();

  std::shared_ptr<const Table> table_;
  ScanRequest request_;  // For the rows that no scan has taken yet.
  uint64_t rows_to_pass_;
  // How far the rows that were passed over reach. They are still in the request.
  size_t next_range_ = 0;
  uint64_t next_position_ = 0;
  size_t group_ = SIZE_MAX;
  const Interrupt& interrupt_;
  std::optional<Scan> scan_;
};

}  // namespace pq
