#pragma once

// Loops that the compiler vectorises for whichever instruction set inlines them.

#include <bit>
#include <cstdint>
#include <string_view>

#include "reader/base/text.h"

namespace pq::kernel_loops {

[[gnu::always_inline]] inline void mark_integers(const int64_t* __restrict words, size_t count,
                                                 int64_t low, int64_t high,
                                                 uint8_t* __restrict mask) {
  const uint64_t width = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  for (size_t i = 0; i < count; ++i) {
    mask[i] |=
        static_cast<uint8_t>(static_cast<uint64_t>(words[i]) - static_cast<uint64_t>(low) <= width);
  }
}

[[gnu::always_inline]] inline void mark_reals(const int64_t* __restrict words, size_t count,
                                              double low, double high, uint8_t* __restrict mask) {
  for (size_t i = 0; i < count; ++i) {
    const auto value = std::bit_cast<double>(words[i]);
    mask[i] |= static_cast<uint8_t>(static_cast<uint8_t>(value >= low) &
                                    static_cast<uint8_t>(value <= high));
  }
}

[[gnu::always_inline]] inline bool all_within(const int64_t* words, size_t count, int64_t low,
                                              int64_t high) {
  const uint64_t width = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  uint64_t outside = 0;
  for (size_t i = 0; i < count; ++i) {
    outside +=
        static_cast<uint64_t>(static_cast<uint64_t>(words[i]) - static_cast<uint64_t>(low) > width);
  }
  return outside == 0;
}

[[gnu::always_inline]] inline bool starts_with_ignoring_case(const char* text,
                                                             std::string_view needle) {
  for (size_t i = 0; i < needle.size(); ++i) {
    if (ascii_lower(text[i]) != needle[i]) return false;
  }
  return true;
}

}  // namespace pq::kernel_loops
