// Included before each of snappy's sources. Its decoder moves 32 bytes for each tag, for which
// GCC, unlike Clang, calls the C library.
#pragma once

#include <cstring>

namespace std {

__attribute__((always_inline)) inline void* inline_memmove(void* to, const void* from,
                                                           size_t size) {
  if (!__builtin_constant_p(size) || size != 32) return __builtin_memmove(to, from, size);
  using Half = char __attribute__((vector_size(16)));
  Half low, high;
  memcpy(&low, from, 16);
  memcpy(&high, static_cast<const char*>(from) + 16, 16);
  memcpy(static_cast<char*>(to) + 16, &high, 16);
  memcpy(to, &low, 16);
  return to;
}

}  // namespace std

using std::inline_memmove;

#define memmove inline_memmove
