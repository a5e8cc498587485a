#pragma once

#include "reader/aggregate/value_ids.h"
#include "reader/filter/value_set.h"

namespace pq {

/// The rows of a table that is joined, by their keys. Once it is finished, any number of threads
/// may use it.
class JoinTable {
 public:
  JoinTable(size_t key_count, size_t column_count)
      : keys_(key_count), columns_(column_count), texts_(column_count) {}

  /// Adds rows, given as flat vectors: first the keys, none of them NULL, then the columns.
  void append(std::span<const Vector> rows);
  /// With `needs_null_row`, a row of NULLs follows the others.
  void finish(bool needs_null_row);

  /// Replaces `ids` with the id of each row's keys, or `no_id` if no row here has them.
  void find(std::span<const Vector* const> keys, size_t rows, Buffer<uint32_t>& ids,
            KeyIds::Finder& finder) const;

  /// If so, the id of some keys is also their row.
  bool has_unique_keys() const { return keys_.size() == rows_; }
  /// For keys that are not unique.
  std::span<const uint32_t> rows_of(uint32_t id) const {
    return {rows_by_key_.data() + starts_[id], rows_by_key_.data() + starts_[id + 1]};
  }
  uint32_t null_row() const { return static_cast<uint32_t>(rows_); }
  const Vector& column(size_t index) const { return columns_[index]; }

  /// A set that holds every value of a key: exactly those if they are few, and else their range.
  ValueSet values_of_key(size_t key) const;

  size_t bytes() const;

 private:
  void append_column(size_t index, const Vector& values);
  void sort_rows_by_key();

  size_t rows_ = 0;
  KeyIds keys_;
  Buffer<uint32_t> key_of_row_;
  Buffer<uint32_t> starts_;
  Buffer<uint32_t> rows_by_key_;

  // A column that starts with text is kept as codes, so that each text is grouped or tested once.
  std::vector<Vector> columns_;
  std::vector<std::unique_ptr<ValueIds>> texts_;
};

}  // namespace pq
