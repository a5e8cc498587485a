#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "reader/base/error.h"

namespace pq {

static_assert(std::endian::native == std::endian::little, "only little-endian hosts are supported");

/// The little-endian value at `bytes`, which need not be aligned.
template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Reads bytes front to back. Reading past the end is an `Error` that names `subject`.
class ByteCursor {
 public:
  ByteCursor() = default;
  ByteCursor(std::string_view bytes, const char* subject)
      : next_(bytes.data()), end_(bytes.data() + bytes.size()), subject_(subject) {}

  size_t remaining() const { return static_cast<size_t>(end_ - next_); }
  bool at_end() const { return next_ == end_; }
  const char* position() const { return next_; }
  std::string_view rest() const { return {next_, remaining()}; }
  const char* subject() const { return subject_; }

  std::string_view take(uint64_t count) {
    if (count > remaining()) ends_early();
    next_ += count;
    return {next_ - count, count};
  }

  /// Takes `count` items of `width` bytes, without trusting their product to fit.
  std::string_view take(uint64_t count, uint64_t width) {
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(count, width, &bytes)) ends_early();
    return take(bytes);
  }

  uint8_t byte() {
    if (at_end()) ends_early();
    return static_cast<uint8_t>(*next_++);
  }

  template <class T>
  T little_endian() {
    return load<T>(take(sizeof(T)).data());
  }

  /// An unsigned number of 1 to 8 bytes.
  uint64_t little_endian(size_t width) {
    uint64_t value = 0;
    std::memcpy(&value, take(width).data(), width);
    return value;
  }

  /// An unsigned number of 1 to 8 bytes.
  uint64_t big_endian(size_t width) {
    return __builtin_bswap64(little_endian(width)) >> (64 - 8 * width);
  }

  /// ULEB128.
  uint64_t varint() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint8_t next = byte();
      value |= static_cast<uint64_t>(next & 0x7F) << shift;
      if (next < 0x80) return value;
    }
    corrupt(subject_, " holds a number of more than 64 bits");
  }

  int64_t zigzag() {
    const uint64_t value = varint();
    return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
  }

 private:
  [[noreturn]] void ends_early() const { corrupt(subject_, " ends early"); }

  const char* next_ = nullptr;
  const char* end_ = nullptr;
  const char* subject_ = "";
};

}  // namespace pq
