#pragma once

#if defined(__x86_64__) && defined(__GNUC__)
#define PQ_HAS_AVX2_KERNELS 1
/// Marks a function that may run only where `cpu_has_avx2()`.
#define PQ_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#else
#define PQ_HAS_AVX2_KERNELS 0
#endif

namespace pq {

inline bool cpu_has_avx2() {
#if PQ_HAS_AVX2_KERNELS
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

}  // namespace pq
