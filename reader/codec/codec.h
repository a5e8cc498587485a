#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "reader/base/buffer.h"

namespace pq {

/// Numbered as Parquet's CompressionCodec.
enum class Codec : int32_t { uncompressed, snappy, gzip, lzo, brotli, lz4, zstd, lz4_raw };

std::string codec_name(Codec codec);

/// Appends the `size` bytes that `input` decompresses to; any other size is an `Error`.
/// Thread-safe.
void decompress(Codec codec, std::string_view input, size_t size, Buffer<char>& out);

uint32_t crc32(std::string_view bytes);

}  // namespace pq
