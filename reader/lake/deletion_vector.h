#pragma once

// Deletion vectors, which Delta Lake and Iceberg store alike: a magic number, then the positions
// of a file's deleted rows as a 64-bit Roaring bitmap in the portable format.

#include <cstdint>
#include <string_view>

#include "reader/base/ranges.h"
#include "reader/io/file_system.h"

namespace pq {

/// The bytes around a vector in a file: its length before it, and its CRC-32 after.
inline constexpr size_t deletion_vector_frame_bytes = 8;

/// Throws unless there are exactly `cardinality` positions, which is what the log records.
Ranges parse_deletion_vector(std::string_view vector, uint64_t cardinality);

/// The same for a vector in its frame, which takes `length` bytes of a file. Errors name the file.
Ranges read_deletion_vector(const FileEntry& file, uint64_t offset, uint64_t length,
                            uint64_t cardinality);

}  // namespace pq
