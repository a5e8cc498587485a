#pragma once

#include <cstdint>
#include <span>

#include "reader/base/buffer.h"

namespace pq {

/// Integers as their distances from a lower bound, in 1, 2 or 4 bytes each. Fresh memory costs more
/// to touch than to fill, so a cache that narrows its values is faster as well as smaller.
class NarrowIntegers {
 public:
  NarrowIntegers() = default;
  /// Stays empty if the distances need more than half of a number's own size.
  explicit NarrowIntegers(std::span<const int64_t> numbers);
  /// The same for codes, none of which exceeds `greatest`.
  NarrowIntegers(std::span<const uint32_t> codes, uint64_t greatest);

  bool empty() const { return bytes_.empty(); }
  size_t allocated_bytes() const { return bytes_.allocated_bytes(); }

  int64_t operator[](size_t index) const {
    // The buffer's padding makes the load safe, and it needs no branch on the width.
    uint32_t distance = 0;
    std::memcpy(&distance, &bytes_[index * width_], sizeof(distance));
    return least_ + (distance & mask_);
  }

 private:
  template <class Number>
  void narrow(std::span<const Number> numbers, uint64_t greatest_distance);

  int64_t least_ = 0;
  uint32_t width_ = 0;
  uint32_t mask_ = 0;
  Buffer<char> bytes_;
};

}  // namespace pq
