#pragma once

#include <cstdint>
#include <string_view>

#include "reader/base/buffer.h"

namespace pq {

/// Compressed streams whose size is not recorded beside them, as that of a Parquet page is.
enum class StreamCodec : uint8_t { deflate, gzip, snappy, zstd };

/// Replaces `out` with what `input` decompresses to. More than `max_size` bytes is an `Error`.
/// Thread-safe.
void decompress_unsized(StreamCodec codec, std::string_view input, size_t max_size,
                        Buffer<char>& out);

}  // namespace pq
