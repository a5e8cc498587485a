#include "reader/base/cpu.h"

#if PQ_HAS_AVX2_KERNELS
#include <cpuid.h>
#endif

namespace pq {

#if PQ_HAS_AVX2_KERNELS
namespace {

// `__builtin_cpu_supports` would need a part of GCC's run-time library that Zig's lacks.
bool ask_processor_for_avx2() {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  constexpr unsigned basic = bit_SSE4_2 | bit_POPCNT | bit_OSXSAVE | bit_AVX;
  if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || (ecx & basic) != basic) return false;

  constexpr unsigned sse_and_avx_registers = 0b110;
  asm volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  if ((eax & sse_and_avx_registers) != sse_and_avx_registers) return false;

  constexpr unsigned extended = bit_AVX2 | bit_BMI | bit_BMI2;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & extended) == extended;
}

}  // namespace

bool cpu_has_avx2() {
  static const bool answer = ask_processor_for_avx2();
  return answer;
}
#else
bool cpu_has_avx2() { return false; }
#endif

}  // namespace pq
