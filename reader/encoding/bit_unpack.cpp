#include "reader/encoding/bit_unpack.h"

#include <algorithm>
#include <array>
#include <utility>

#if PQ_HAS_AVX2_KERNELS
#include <immintrin.h>
#endif

namespace pq {
namespace {

// With a constant width, every shift and offset in a group is a constant.
template <unsigned Width>
void unpack_groups_of(const char* packed, size_t groups, uint32_t* out) {
  for (; groups != 0; --groups, packed += Width, out += 8) {
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) out[i] = unpack_one(packed, i, Width);
  }
}

template <unsigned... Widths>
constexpr auto portable_kernels(std::integer_sequence<unsigned, Widths...> /*widths*/) {
  return std::array{&unpack_groups_of<Widths>...};
}

auto best_kernel() {
#if PQ_HAS_AVX2_KERNELS
  if (cpu_has_avx2()) return &unpack_groups_avx2;
#endif
  return &unpack_groups_portable;
}

}  // namespace

void unpack_groups_portable(const char* packed, size_t groups, unsigned width, uint32_t* out) {
  static constexpr auto kernels = portable_kernels(std::make_integer_sequence<unsigned, 33>());
  kernels[width](packed, groups, out);
}

#if PQ_HAS_AVX2_KERNELS
// Each half of a register holds 16 bytes that cover 4 values. A shuffle gives every value the
// 4 bytes that it starts in, which are enough while its width and its shift fit 32 bits.
PQ_AVX2 void unpack_groups_avx2(const char* packed, size_t groups, unsigned width, uint32_t* out) {
  if (width > 25) return unpack_groups_portable(packed, groups, width, out);
  const size_t upper_half = width * 4 / 8;
  const auto upper_bits = static_cast<int>(upper_half * 8);
  const __m256i bits = _mm256_sub_epi32(
      _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                         _mm256_set1_epi32(static_cast<int>(width))),
      _mm256_setr_epi32(0, 0, 0, 0, upper_bits, upper_bits, upper_bits, upper_bits));
  const __m256i shuffle = _mm256_add_epi32(
      _mm256_mullo_epi32(_mm256_srli_epi32(bits, 3), _mm256_set1_epi32(0x01010101)),
      _mm256_set1_epi32(0x03020100));
  const __m256i shifts = _mm256_and_si256(bits, _mm256_set1_epi32(7));
  const __m256i mask = _mm256_set1_epi32((1 << width) - 1);
  for (; groups != 0; --groups, packed += width, out += 8) {
    const __m256i bytes = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(packed + upper_half),
                                              reinterpret_cast<const __m128i*>(packed));
    const __m256i values = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, shuffle), shifts);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), _mm256_and_si256(values, mask));
  }
}
#endif

void unpack(const char* packed, size_t first, size_t count, unsigned width, uint32_t* out) {
  static const auto kernel = best_kernel();
  const size_t head = std::min(count, (8 - first % 8) % 8);
  for (size_t i = 0; i < head; ++i) out[i] = unpack_one(packed, first + i, width);
  if (head < count) {
    kernel(packed + (first + head) / 8 * width, (count - head + 7) / 8, width, out + head);
  }
}

}  // namespace pq
