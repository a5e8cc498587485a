#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reader/scan/table.h"

namespace pq {

/// What the footers say about one column of a table.
struct ColumnSummary {
  std::string parquet_type;  ///< Each that some file has; empty for a partition.
  std::string full_type;     ///< The same, with what nested types hold.
  bool nullable = false;
  bool exact = true;
  std::optional<uint64_t> nulls = 0;
  OwnedValue lower_bound;  ///< Both NULL when unknown.
  OwnedValue upper_bound;
  uint64_t bytes = 0;
};

/// The table must hold every file.
ColumnSummary summarize_column(const Table& table, size_t column);

/// The chunk's recorded size, which cannot be more than the file's.
uint64_t stored_bytes(const ParquetFile& file, const ColumnChunk& chunk);

}  // namespace pq
