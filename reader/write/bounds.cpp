#include "reader/write/bounds.h"

#include "reader/base/byte_cursor.h"

namespace pq {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// Decimals are big-endian two's complement, and all of one length.
bool bytes_precede(const LeafType& type, std::string_view a, std::string_view b) {
  if (type.meaning == Meaning::decimal && a[0] != b[0])
    return static_cast<int8_t>(a[0]) < static_cast<int8_t>(b[0]);
  return a < b;
}

std::string_view shortened(std::string_view value, Kind kind) {
  size_t length = max_bound_bytes;
  while (kind == Kind::text && is_continuation(value[length])) --length;
  return value.substr(0, length);
}

// Adds one to the last byte that allows it, and drops the rest. In text that is the last byte of a
// character, short of the greatest that it may be, so that the result is still UTF-8.
std::optional<std::string> rounded_up(std::string_view start, Kind kind) {
  for (std::string out(start); !out.empty();) {
    const char last = out.back();
    const bool is_greatest = kind == Kind::text ? last == '\x7F' || last == '\xBF' : last == '\xFF';
    if (!is_greatest) {
      out.back() = static_cast<char>(last + 1);
      return out;
    }
    while (kind == Kind::text && is_continuation(out.back())) out.pop_back();
    out.pop_back();
  }
  return std::nullopt;
}

template <class Less>
std::pair<int64_t, int64_t> extremes(std::span<const int64_t> values, const Less& less) {
  int64_t min = values[0];
  int64_t max = values[0];
  for (const int64_t word : values) {
    min = less(word, min) ? word : min;
    max = less(max, word) ? word : max;
  }
  return {min, max};
}

std::pair<int64_t, int64_t> extremes(const TypedColumn& column, std::span<const int64_t> values) {
  if (column.has_bytes()) {
    return extremes(values, [&](int64_t a, int64_t b) {
      return bytes_precede(column.type, column.bytes(a), column.bytes(b));
    });
  }
  if (column.type.meaning != Meaning::real) return extremes(values, std::less());
  const auto real = [](int64_t word) { return std::bit_cast<double>(word); };
  const auto [min, max] = extremes(values, [&](int64_t a, int64_t b) { return real(a) < real(b); });
  // The format wants bounds that take in both zeros.
  return {real(min) == 0 ? to_word(-0.0) : min, real(max) == 0 ? to_word(0.0) : max};
}

template <class T>
bool number_precedes(const Bound& a, const Bound& b) {
  return load<T>(a.bytes.data()) < load<T>(b.bytes.data());
}

}  // namespace

std::optional<Bounds> find_bounds(const TypedColumn& column, std::span<const int64_t> values) {
  if (values.empty()) return std::nullopt;
  const auto [least, greatest] = extremes(column, values);
  const Kind kind = column.type.stored_kind();
  const auto is_long = [&](std::string_view value) {
    return value.size() > max_bound_bytes && column.type.physical.type == PhysicalType::byte_array;
  };
  Buffer<char> scratch;
  Bounds bounds;
  const std::string_view min = column.bare_bytes(least, scratch);
  bounds.min = {std::string(is_long(min) ? shortened(min, kind) : min), !is_long(min)};
  const std::string_view max = column.bare_bytes(greatest, scratch);
  std::optional<std::string> upper =
      is_long(max) ? rounded_up(shortened(max, kind), kind) : std::string(max);
  if (!upper) return std::nullopt;
  bounds.max = {*std::move(upper), !is_long(max)};
  return bounds;
}

bool precedes(const LeafType& type, const Bound& a, const Bound& b) {
  switch (type.physical.type) {
    case PhysicalType::int32:
      return number_precedes<int32_t>(a, b);
    case PhysicalType::int64:
      return number_precedes<int64_t>(a, b);
    case PhysicalType::float32:
      return number_precedes<float>(a, b);
    case PhysicalType::float64:
      return number_precedes<double>(a, b);
    default:
      return bytes_precede(type, a.bytes, b.bytes);
  }
}

}  // namespace pq
