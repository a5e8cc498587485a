#include "reader/access/cache/narrow_integers.h"

#include <bit>

namespace pq {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Narrow, class Number>
void store_distances(std::span<const Number> numbers, int64_t from, char* bytes) {
  auto* out = reinterpret_cast<Narrow*>(bytes);
  for (const Number number : numbers) *out++ = static_cast<Narrow>(number - from);
}

// The bits of all the distances together. Unlike a maximum, this vectorises on any processor.
uint64_t bits_of_distances(std::span<const int64_t> numbers, int64_t from) {
  uint64_t bits = 0;
  for (const int64_t number : numbers)
    bits |= static_cast<uint64_t>(number) - static_cast<uint64_t>(from);
  return bits;
}

}  // namespace

NarrowIntegers::NarrowIntegers(std::span<const int64_t> numbers) {
  if (numbers.empty()) return;
  // These bounds suit a sorted column, one of small numbers, and one of numbers close together.
  constexpr int64_t half_of_widest = int64_t{1} << 31;
  const int64_t first = numbers[0];
  if (first < INT64_MIN + 2 * half_of_widest || first > INT64_MAX - 2 * half_of_widest) return;
  for (const int64_t least : {first, int64_t{0}, first - half_of_widest}) {
    const uint64_t bits = bits_of_distances(numbers, least);
    if (bits > UINT32_MAX) continue;
    least_ = least;
    narrow(numbers, bits);
    return;
  }
}

NarrowIntegers::NarrowIntegers(std::span<const uint32_t> codes, uint64_t greatest) {
  if (greatest <= UINT16_MAX) narrow(codes, greatest);
}

template <class Number>
void NarrowIntegers::narrow(std::span<const Number> numbers, uint64_t greatest_distance) {
  width_ = greatest_distance <= UINT8_MAX ? 1 : greatest_distance <= UINT16_MAX ? 2 : 4;
  mask_ = UINT32_MAX >> (32 - 8 * width_);
  bytes_.resize(numbers.size() * width_);
  if (width_ == 1) store_distances<uint8_t>(numbers, least_, bytes_.data());
  if (width_ == 2) store_distances<uint16_t>(numbers, least_, bytes_.data());
  if (width_ == 4) store_distances<uint32_t>(numbers, least_, bytes_.data());
}

}  // namespace pq
