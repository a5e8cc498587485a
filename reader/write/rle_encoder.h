#pragma once

#include <cstdint>
#include <span>

#include "reader/base/buffer.h"

namespace pq {

/// Appends `values` of `bit_width` bits, from 1 to 32, in the hybrid of runs and bit packing.
void encode_rle(std::span<const uint32_t> values, unsigned bit_width, Buffer<char>& out);

/// Appends `values` in groups of eight, the last filled with zeros, with no header.
void pack_bits(std::span<const uint32_t> values, unsigned bit_width, Buffer<char>& out);

}  // namespace pq
