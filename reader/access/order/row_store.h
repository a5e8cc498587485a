#pragma once

#include <memory>
#include <span>
#include <vector>

#include "reader/base/ranges.h"
#include "reader/scan/batch.h"

namespace pq {

/// One column of many batches, kept for sorting. Rows that came as codes stay codes, so that each
/// distinct text is stored and compared once for each dictionary.
class StoredColumn {
 public:
  void reserve(size_t rows) { expected_rows_ = rows; }
  void append(const Vector& values);

  size_t size() const { return has_codes_ ? codes_.size() : entries_->size(); }
  Value at(size_t row) const { return entries_->at(has_codes_ ? codes_[row] : row); }

  /// A row's value is the entry at its code or, without codes, at its own index.
  const Vector& entries() const { return *entries_; }
  const uint32_t* codes() const { return has_codes_ ? codes_.data() : nullptr; }

  /// Replaces `out` with the given rows. Thread-safe. `out` may share the entries, which must
  /// then not be appended to.
  void gather(std::span<const uint32_t> rows, Vector& out) const;

  /// Replaces `out` with a view of the given rows, which copies no value.
  void refer(std::span<const uint32_t> rows, Vector& out) const;

  size_t used_bytes() const { return entries_->used_bytes() + codes_.size() * sizeof(uint32_t); }

 private:
  void append_own_codes(size_t count);

  std::shared_ptr<Vector> entries_ = std::make_shared<Vector>();
  Buffer<uint32_t> codes_;
  bool has_codes_ = false;
  size_t expected_rows_ = 0;
  std::shared_ptr<const Vector> last_dictionary_;
  uint32_t last_dictionary_start_ = 0;
};

/// Rows kept in memory: their positions, and some of their columns.
class RowStore {
 public:
  explicit RowStore(std::vector<size_t> columns);

  /// Avoids copying as the store grows. Memory that goes unused is never touched.
  void reserve(size_t rows);

  /// A column that the batch lacks is dropped from the store.
  void append(const Batch& batch);

  /// Appends some rows of a batch that holds every column.
  void append(const Batch& batch, std::span<const uint32_t> rows);

  size_t size() const { return positions_.size() + consecutive_.size(); }

  /// Not thread-safe, since it may have to spell them out.
  const StoredColumn& positions() const;
  const StoredColumn& column(size_t table_column) const;

  /// Fills the empty `batch` with the given rows. Thread-safe.
  void gather(std::span<const uint32_t> rows, Batch& batch) const;

  size_t used_bytes() const;

 private:
  struct Column {
    size_t index;
    StoredColumn values;
  };

  std::vector<Column> columns_;
  // The rows' positions: first those listed, then the consecutive ones, which take no memory.
  mutable StoredColumn positions_;
  mutable Range consecutive_;
  Vector scratch_;
};

}  // namespace pq
