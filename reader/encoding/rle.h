#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "reader/base/buffer.h"
#include "reader/base/byte_cursor.h"

namespace pq {

/// Decodes the RLE / bit-packing hybrid, which holds levels, dictionary codes and booleans.
///
/// A run starts with a varint. If its low bit is 0, the rest counts repeats of the value that
/// follows; if 1, it counts groups of 8 bit-packed values. Input and output must be padded.
class RleDecoder {
 public:
  RleDecoder() = default;
  RleDecoder(std::string_view bytes, unsigned width, const char* subject);

  void read(size_t count, uint32_t* out);
  void skip(size_t count);

  /// Consumes `total` values, and writes those at the ascending `indexes`.
  void pick(std::span<const uint32_t> indexes, size_t total, uint32_t* out);

  /// Consumes the next `count` values only if they lie in one repeat of `value`.
  bool skip_repeat_of(uint32_t value, size_t count);

  /// Consumes values for as long as they equal `value`, at most `most`, and returns how many.
  size_t skip_while_equal(uint32_t value, size_t most);

  /// Consumes `count` values, and returns how many equal `value`.
  size_t skip_counting(uint32_t value, size_t count);

 private:
  /// How many of the next `wanted` values, at least 1, the current run holds.
  size_t available(size_t wanted) {
    if (position_ == run_length_) start_run();
    return std::min(wanted, run_length_ - position_);
  }
  void start_run();

  ByteCursor in_;
  unsigned width_ = 0;
  size_t run_length_ = 0;
  size_t position_ = 0;
  const char* packed_ = nullptr;  // Null in a repeat.
  uint32_t repeated_ = 0;
};

/// Rewrites `count` values of the deprecated BIT_PACKED encoding, which packs from the most
/// significant bit, as one run of the hybrid.
void bit_packed_to_hybrid(ByteCursor& in, size_t count, unsigned width, Buffer<char>& out);

}  // namespace pq
