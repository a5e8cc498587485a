#include "reader/filter/kernels.h"

#if PQ_HAS_AVX2_KERNELS

#include <immintrin.h>

#include <array>

#include "reader/base/vector.h"
#include "reader/filter/kernel_loops.h"

namespace pq {
namespace {

PQ_AVX2 __m256i load_32(const void* bytes) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(bytes));
}

PQ_AVX2 void mark_integers(const int64_t* words, size_t count, int64_t low, int64_t high,
                           uint8_t* mask) {
  kernel_loops::mark_integers(words, count, low, high, mask);
}

PQ_AVX2 void mark_reals(const int64_t* words, size_t count, double low, double high,
                        uint8_t* mask) {
  kernel_loops::mark_reals(words, count, low, high, mask);
}

PQ_AVX2 bool all_within(const int64_t* words, size_t count, int64_t low, int64_t high) {
  return kernel_loops::all_within(words, count, low, high);
}

// Tests 32 places at once for the needle's first, middle and last byte, then compares at the few
// that pass. Setting bit 5 folds letters; what else it confuses, the comparison sorts out.
PQ_AVX2 void keep_containing_avx2(const int64_t* slices, size_t count, const char* base,
                                  std::string_view needle, uint8_t* mask) {
  const size_t middle = needle.size() / 2;
  const size_t last = needle.size() - 1;
  const __m256i fold = _mm256_set1_epi8(0x20);
  const __m256i first_byte = _mm256_or_si256(_mm256_set1_epi8(needle[0]), fold);
  const __m256i middle_byte = _mm256_or_si256(_mm256_set1_epi8(needle[middle]), fold);
  const __m256i last_byte = _mm256_or_si256(_mm256_set1_epi8(needle[last]), fold);
  for (size_t row = 0; row < count; ++row) {
    const size_t length = PackedBytes::length(slices[row]);
    const size_t places = length > last && mask[row] != 0 ? length - last : 0;
    bool found = false;
    for (size_t at = 0; at < places && !found; at += 32) {
      const char* text = base + PackedBytes::offset(slices[row]) + at;
      const __m256i ends = _mm256_and_si256(
          _mm256_cmpeq_epi8(_mm256_or_si256(load_32(text), fold), first_byte),
          _mm256_cmpeq_epi8(_mm256_or_si256(load_32(text + last), fold), last_byte));
      const __m256i all = _mm256_and_si256(
          ends, _mm256_cmpeq_epi8(_mm256_or_si256(load_32(text + middle), fold), middle_byte));
      uint32_t hits = _bzhi_u32(static_cast<uint32_t>(_mm256_movemask_epi8(all)),
                                static_cast<uint32_t>(std::min<size_t>(places - at, 32)));
      for (; hits != 0 && !found; hits &= hits - 1) {
        found = kernel_loops::starts_with_ignoring_case(text + std::countr_zero(hits), needle);
      }
    }
    mask[row] = static_cast<uint8_t>(found);
  }
}

// For each byte, the places of its set bits.
constexpr auto set_bit_places = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (size_t bits = 0; bits < table.size(); ++bits) {
    size_t found = 0;
    for (uint8_t place = 0; place < 8; ++place) {
      if ((bits >> place & 1) != 0) table[bits][found++] = place;
    }
  }
  return table;
}();

PQ_AVX2 size_t compact_avx2(const uint8_t* mask, size_t count, const uint32_t* offsets,
                            uint32_t* out) {
  size_t kept = 0;
  for (size_t start = 0; start < count; start += 32) {
    uint32_t bits = _bzhi_u32(
        static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_slli_epi16(load_32(mask + start), 7))),
        static_cast<uint32_t>(std::min<size_t>(count - start, 32)));
    if (bits == 0) continue;
    for (size_t at = start; at < std::min(start + 32, count); at += 8, bits >>= 8) {
      const __m256i places = _mm256_cvtepu8_epi32(
          _mm_loadl_epi64(reinterpret_cast<const __m128i*>(set_bit_places[bits & 255].data())));
      const __m256i chosen =
          offsets != nullptr ? _mm256_permutevar8x32_epi32(load_32(offsets + at), places)
                             : _mm256_add_epi32(places, _mm256_set1_epi32(static_cast<int>(at)));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + kept), chosen);
      kept += static_cast<size_t>(std::popcount(bits & 255));
    }
  }
  return kept;
}

}  // namespace

const FilterKernels& avx2_filter_kernels() {
  static constexpr FilterKernels kernels = {mark_integers, mark_reals, all_within,
                                            keep_containing_avx2, compact_avx2};
  return kernels;
}

}  // namespace pq

#endif
