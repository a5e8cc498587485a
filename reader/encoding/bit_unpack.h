#pragma once

// Values packed from the least significant bit of each byte upwards.
// Input and output both need `buffer_padding` bytes after their last value.

#include <cstddef>
#include <cstdint>

#include "reader/base/byte_cursor.h"
#include "reader/base/cpu.h"

namespace pq {

/// The value at `index`, for widths up to 32.
inline uint32_t unpack_one(const char* packed, size_t index, unsigned width) {
  const size_t bit = index * width;
  return static_cast<uint32_t>(load<uint64_t>(packed + bit / 8) >> bit % 8 &
                               ((uint64_t{1} << width) - 1));
}

/// The value at `index`, for widths up to 64.
inline uint64_t unpack_one_wide(const char* packed, size_t index, unsigned width) {
  const size_t bit = index * width;
  const unsigned shift = bit % 8;
  uint64_t value = load<uint64_t>(packed + bit / 8) >> shift;
  if (shift + width > 64) value |= uint64_t{load<uint8_t>(packed + bit / 8 + 8)} << (64 - shift);
  return width == 64 ? value : value & ((uint64_t{1} << width) - 1);
}

/// Unpacks `count` values from index `first` on, for widths up to 32, with the best kernel.
void unpack(const char* packed, size_t first, size_t count, unsigned width, uint32_t* out);

/// The kernels, which unpack whole groups of 8 values.
void unpack_groups_portable(const char* packed, size_t groups, unsigned width, uint32_t* out);
#if PQ_HAS_AVX2_KERNELS
void unpack_groups_avx2(const char* packed, size_t groups, unsigned width, uint32_t* out);
#endif

}  // namespace pq
