#pragma once

#include <cstdint>
#include <vector>

#include "reader/base/vector.h"

namespace pq {

/// Some rows of a table, with the SQL values of some of their columns.
struct Batch {
  size_t rows = 0;

  /// Rows lie at `positions` or, if that is empty, one after another from `first_position`.
  uint64_t first_position = 0;
  Vector positions;

  /// If set, the positions are unknown until `BatchSource::find_positions` is called.
  bool lacks_positions = false;

  /// By column of the table; may be shorter. A column that was not read is empty.
  std::vector<Vector> columns;

  uint64_t position(size_t row) const {
    if (positions.size() == 0) return first_position + row;
    return static_cast<uint64_t>(positions.at(row).word);
  }

  bool has(size_t column) const { return column < columns.size() && columns[column].size() != 0; }

  Vector& column(size_t index) {
    if (index >= columns.size()) columns.resize(index + 1);
    return columns[index];
  }

  /// Empties the batch, and keeps its memory.
  void reset() {
    rows = 0;
    lacks_positions = false;
    positions.reset(Kind::integer);
    for (Vector& vector : columns) vector.reset();
  }

  size_t used_bytes() const {
    size_t total = positions.used_bytes() + columns.size() * sizeof(Vector);
    for (const Vector& vector : columns) total += vector.used_bytes();
    return total;
  }
};

/// Delivers a query's rows. Not thread-safe.
class BatchSource {
 public:
  BatchSource() = default;
  BatchSource(const BatchSource&) = delete;
  BatchSource& operator=(const BatchSource&) = delete;
  virtual ~BatchSource() = default;

  /// Replaces `batch` with one row or more, or returns false at the end.
  /// After an exception, the source may only be destroyed.
  virtual bool next(Batch& batch) = 0;

  /// Asks that later batches hold `column`.
  virtual void want(size_t /*column*/) {}

  /// After a batch that lacks positions, goes back to its row `row`. Later batches have them.
  virtual void find_positions(size_t /*row*/) {}
};

}  // namespace pq
