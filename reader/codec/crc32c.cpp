#include "reader/codec/crc32c.h"

#include <array>

#include "reader/base/byte_cursor.h"

#if PQ_HAS_AVX2_KERNELS
#include <immintrin.h>
#endif

namespace pq {
namespace {

constexpr auto table = [] {
  constexpr uint32_t reversed_polynomial = 0x82F63B78;
  std::array<uint32_t, 256> remainders{};
  for (uint32_t byte = 0; byte < remainders.size(); ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ ((crc & 1) != 0 ? reversed_polynomial : 0);
    remainders[byte] = crc;
  }
  return remainders;
}();

uint32_t finish_bytewise(uint32_t crc, std::string_view bytes) {
  for (const char byte : bytes) crc = crc >> 8 ^ table[(crc ^ static_cast<uint8_t>(byte)) & 0xFF];
  return ~crc;
}

#if PQ_HAS_AVX2_KERNELS
PQ_AVX2 uint32_t crc32c_hardware(std::string_view bytes) {
  uint64_t crc = UINT32_MAX;
  for (; bytes.size() >= 8; bytes.remove_prefix(8))
    crc = _mm_crc32_u64(crc, load<uint64_t>(bytes.data()));
  return finish_bytewise(static_cast<uint32_t>(crc), bytes);
}
#endif

}  // namespace

uint32_t crc32c_portable(std::string_view bytes) { return finish_bytewise(UINT32_MAX, bytes); }

uint32_t crc32c(std::string_view bytes) {
#if PQ_HAS_AVX2_KERNELS
  if (cpu_has_avx2()) return crc32c_hardware(bytes);
#endif
  return crc32c_portable(bytes);
}

}  // namespace pq
