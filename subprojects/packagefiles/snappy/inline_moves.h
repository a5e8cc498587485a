// Included before each of snappy's sources. Its decoder moves 32 bytes for each tag, for which
// GCC, unlike Clang, calls the C library.
#pragma once

#include <cstring>

namespace std {

__attribute__((always_inline)) inline void* inline_memmove(void* to, const void* from,
                                                           size_t size) {
  if (!__builtin_constant_p(size) || size != 32) return __builtin_memmove(to, from, size);
  using Half = char __attribute__((vector_size(16), aligned(1), may_alias));
  const Half low = static_cast<const Half*>(from)[0];
  const Half high = static_cast<const Half*>(from)[1];
  static_cast<Half*>(to)[0] = low;
  static_cast<Half*>(to)[1] = high;
  return to;
}

}  // namespace std

using std::inline_memmove;

#define memmove inline_memmove
