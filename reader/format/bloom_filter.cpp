#include "reader/format/bloom_filter.h"

#include <xxhash.h>

#include <algorithm>
#include <array>

#include "reader/format/thrift_writer.h"

namespace pq {
namespace {

constexpr size_t words_per_block = BloomFilterLayout::block_bytes / sizeof(uint32_t);

// A hash has one bit in each word of its block.
uint32_t bit_in_word(size_t word, uint64_t hash) {
  constexpr std::array<uint32_t, words_per_block> salts = {0x47b6137b, 0x44974d91, 0x8824ad5b,
                                                           0xa2b7289d, 0x705495c7, 0x2df1424b,
                                                           0x9efc4947, 0x5c6bfb31};
  return static_cast<uint32_t>(hash) * salts[word] >> 27;
}

}  // namespace

std::optional<BloomFilterLayout> parse_bloom_filter_header(std::string_view bytes) {
  ThriftReader in(bytes, "a bloom filter's header");
  int32_t size = 0;
  int known_choices = 0;
  in.read_struct({}, [&](ThriftReader::Field f) {
    if (f.id == 1) {
      in.read(f, size);
    } else if (f.id >= 2 && f.id <= 4) {
      // Algorithm, hash and compression each have one defined choice.
      known_choices += static_cast<int>(in.read_union_tag(f) == 1);
    } else {
      in.skip(f);
    }
  });
  const auto length = static_cast<size_t>(size);
  if (known_choices != 3 || size <= 0 || length % BloomFilterLayout::block_bytes != 0) {
    return std::nullopt;
  }
  return BloomFilterLayout{static_cast<size_t>(in.position() - bytes.data()),
                           length / BloomFilterLayout::block_bytes};
}

uint64_t bloom_hash(std::string_view value) { return XXH64(value.data(), value.size(), 0); }

bool bloom_block_may_contain(const char* block, uint64_t hash) {
  for (size_t word = 0; word < words_per_block; ++word) {
    if ((load<uint32_t>(block + 4 * word) >> bit_in_word(word, hash) & 1) == 0) return false;
  }
  return true;
}

Buffer<char> build_bloom_filter(std::span<uint64_t> hashes) {
  constexpr size_t bits_per_value = 11;
  std::sort(hashes.begin(), hashes.end());
  const auto distinct =
      static_cast<size_t>(std::unique(hashes.begin(), hashes.end()) - hashes.begin());
  // Some readers take only powers of two.
  const size_t size =
      std::bit_ceil(std::max(distinct * bits_per_value / 8, BloomFilterLayout::block_bytes));
  Buffer<char> bytes;
  ThriftWriter out(bytes);
  out.structure(ThriftWriter::bare, [&] {
    out.i32(1, size);
    for (const int id : {2, 3, 4}) out.union_tag(id, 1);
  });
  const BloomFilterLayout layout = {bytes.size(), size / BloomFilterLayout::block_bytes};
  bytes.resize(layout.header_bytes + size, 0);
  for (const uint64_t hash : hashes.first(distinct)) {
    char* block = &bytes[layout.header_bytes + layout.block_offset(hash)];
    for (size_t word = 0; word < words_per_block; ++word) {
      const uint32_t bit = bit_in_word(word, hash);
      char& byte = block[4 * word + bit / 8];
      byte = static_cast<char>(byte | 1 << bit % 8);
    }
  }
  return bytes;
}

}  // namespace pq
