#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace pq {

/// Some ascending rows of a row group: `count` in a row from `base`, or those at `offsets` from it.
struct Selection {
  uint64_t base = 0;
  size_t count = 0;
  const uint32_t* offsets = nullptr;

  bool is_dense() const { return offsets == nullptr; }
  uint64_t row(size_t index) const { return base + (is_dense() ? index : offsets[index]); }

  /// How many of the rows come before row `end`.
  size_t count_before(uint64_t end) const {
    if (row(count - 1) < end) return count;
    if (is_dense()) return end - base;
    return static_cast<size_t>(std::lower_bound(offsets, offsets + count, end - base) - offsets);
  }

  Selection without_first(size_t dropped) const {
    if (is_dense()) return {base + dropped, count - dropped, nullptr};
    return {base, count - dropped, offsets + dropped};
  }
};

}  // namespace pq
