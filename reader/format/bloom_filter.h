#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "reader/base/buffer.h"

namespace pq {

/// The shape of a split-block bloom filter: a Thrift header, then blocks of 32 bytes.
/// A probe needs one block, so the filter need not be read whole.
struct BloomFilterLayout {
  static constexpr size_t block_bytes = 32;

  size_t header_bytes = 0;
  size_t block_count = 0;

  /// Where the block for `hash` is, from the end of the header.
  size_t block_offset(uint64_t hash) const {
    return ((hash >> 32) * block_count >> 32) * block_bytes;
  }
};

/// Empty if the filter uses an algorithm, hash or compression that is not defined.
std::optional<BloomFilterLayout> parse_bloom_filter_header(std::string_view bytes);

/// Hashes a value's PLAIN bytes, without any length prefix.
uint64_t bloom_hash(std::string_view value);

bool bloom_block_may_contain(const char* block, uint64_t hash);

/// A header and blocks that hold `hashes`, and about one in a hundred others. Sorts `hashes`.
Buffer<char> build_bloom_filter(std::span<uint64_t> hashes);

}  // namespace pq
