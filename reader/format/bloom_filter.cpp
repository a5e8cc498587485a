#include "reader/format/bloom_filter.h"

#include <xxhash.h>

#include <array>

#include "reader/format/thrift.h"

namespace pq {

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
  constexpr std::array<uint32_t, 8> salts = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                             0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
  for (size_t i = 0; i < salts.size(); ++i) {
    const uint32_t bit = static_cast<uint32_t>(hash) * salts[i] >> 27;
    if ((load<uint32_t>(block + 4 * i) >> bit & 1) == 0) return false;
  }
  return true;
}

}  // namespace pq
