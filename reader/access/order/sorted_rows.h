#pragma once

#include <optional>

#include "reader/access/order/row_sort.h"
#include "reader/access/order/sort_job.h"
#include "reader/scan/read_ahead.h"

namespace pq {

/// Rows that are loaded into memory, put in order, and then delivered.
class SortedRows final : public BatchSource {
 public:
  /// Keeps the request's columns. `job` must outlive this.
  SortedRows(const SortJob& job, const ScanRequest& request);

  /// Loads all that the request finds.
  static std::unique_ptr<SortedRows> load(const SortJob& job, ScanRequest request);

  void append(const Batch& batch);
  const RowStore& store() const { return store_; }
  /// What it takes, sorting included.
  size_t bytes() const { return store_.used_bytes() + store_.size() * sort_bytes_per_row; }

  /// One of these ends the loading. Rows that tie keep their order.
  void sort(std::span<const SortKey> keys);
  void reverse();
  /// The store's rows, in order.
  std::span<const uint32_t> order() const { return order_; }

  /// Leaves out the first rows.
  void skip(uint64_t count) { next_ = std::min<uint64_t>(count, order_.size()); }
  bool next(Batch& batch) override;

 private:
  std::unique_ptr<Task> next_task(size_t batch_rows);

  const SortJob& job_;
  MemoryBudget::Reservation reservation_;
  RowStore store_;
  Buffer<uint32_t> order_;
  size_t next_ = 0;
  std::optional<ReadAhead> output_;
};

}  // namespace pq
