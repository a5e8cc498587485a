#pragma once

// Deletion vectors, which Delta Lake and Iceberg store alike: a magic number, then the positions
// of a file's deleted rows as a 64-bit Roaring bitmap in the portable format.

#include <cstdint>
#include <string_view>

#include "reader/base/ranges.h"

namespace pq {

/// The bytes around a vector in a file: its length before it, and its CRC-32 after.
inline constexpr size_t deletion_vector_frame_bytes = 8;

/// The vector within its frame, once both are checked.
std::string_view unframe_deletion_vector(std::string_view framed);

/// Throws unless there are exactly `cardinality` positions, which is what the log records.
Ranges parse_deletion_vector(std::string_view vector, uint64_t cardinality);

}  // namespace pq
