#pragma once

#include "reader/write/typed_column.h"

namespace pq {

/// The distinct values among a column's first ones, numbered as they were met.
struct BuiltDictionary {
  Buffer<int64_t> entries;   ///< Words of the column.
  Buffer<uint32_t> codes;    ///< For each value that it covers.
  size_t entry_bytes = 0;    ///< The entries in PLAIN encoding.
  size_t covered_bytes = 0;  ///< The values that it covers in PLAIN encoding.
};

/// Covers values until the next would take the entries past `max_bytes`.
BuiltDictionary build_dictionary(const TypedColumn& column, size_t max_bytes);

}  // namespace pq
