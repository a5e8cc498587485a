#include "reader/filter/kernels.h"

#include "reader/base/vector.h"
#include "reader/filter/kernel_loops.h"

namespace pq {
namespace {

void keep_containing(const int64_t* slices, size_t count, const char* base, std::string_view needle,
                     uint8_t* mask) {
  for (size_t row = 0; row < count; ++row) {
    if (mask[row] == 0) continue;
    const size_t offset = PackedBytes::offset(slices[row]);
    const size_t length = PackedBytes::length(slices[row]);
    bool found = false;
    for (size_t at = 0; !found && at + needle.size() <= length; ++at) {
      found = kernel_loops::starts_with_ignoring_case(base + offset + at, needle);
    }
    mask[row] = static_cast<uint8_t>(found);
  }
}

size_t compact(const uint8_t* mask, size_t count, const uint32_t* offsets, uint32_t* out) {
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    out[kept] = offsets != nullptr ? offsets[i] : static_cast<uint32_t>(i);
    kept += mask[i];
  }
  return kept;
}

}  // namespace

const FilterKernels& portable_filter_kernels() {
  static constexpr FilterKernels kernels = {kernel_loops::mark_integers, kernel_loops::mark_reals,
                                            kernel_loops::all_within, keep_containing, compact};
  return kernels;
}

const FilterKernels& filter_kernels() {
#if PQ_HAS_AVX2_KERNELS
  static const bool has_avx2 = cpu_has_avx2();
  if (has_avx2) return avx2_filter_kernels();
#endif
  return portable_filter_kernels();
}

}  // namespace pq
