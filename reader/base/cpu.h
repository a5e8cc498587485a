#pragma once

#if defined(__x86_64__) && defined(__GNUC__)
#define PQ_HAS_AVX2_KERNELS 1
/// Marks a function that may run only where `cpu_has_avx2()`.
#define PQ_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,crc32")))
#else
#define PQ_HAS_AVX2_KERNELS 0
#endif

namespace pq {

/// Whether the processor has all that `PQ_AVX2` names, and the system saves its wide registers.
bool cpu_has_avx2();

}  // namespace pq
