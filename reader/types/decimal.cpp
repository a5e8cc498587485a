#include "reader/types/decimal.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <vector>

#include "reader/base/error.h"

namespace pq {
namespace {

bool is_negative(std::string_view bytes) { return !bytes.empty() && (bytes[0] & 0x80) != 0; }

// The magnitude in base 2^32, least significant limb first.
std::vector<uint32_t> magnitude_of(std::string_view bytes) {
  const bool negative = is_negative(bytes);
  std::vector<uint32_t> limbs((bytes.size() + 3) / 4);
  uint32_t carry = negative ? 1 : 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<uint8_t>(bytes[bytes.size() - 1 - i]);
    const uint32_t sum = (negative ? byte ^ 0xFFU : byte) + carry;
    limbs[i / 4] |= (sum & 0xFF) << (i % 4 * 8);
    carry = sum >> 8;
  }
  return limbs;
}

void append_wide_integer(std::string_view bytes, std::string& out) {
  bytes = without_sign_extension(bytes);
  if (bytes.size() * 12 / 5 > max_decimal_digits) {
    fail(ErrorKind::limit, "a decimal exceeds the limit of ", max_decimal_digits, " digits");
  }
  if (is_negative(bytes)) out += '-';
  const size_t start = out.size();
  std::vector<uint32_t> limbs = magnitude_of(bytes);
  while (!limbs.empty()) {
    uint64_t remainder = 0;
    for (size_t i = limbs.size(); i-- > 0;) {
      const uint64_t dividend = remainder << 32 | limbs[i];
      limbs[i] = static_cast<uint32_t>(dividend / 1'000'000'000);
      remainder = dividend % 1'000'000'000;
    }
    while (!limbs.empty() && limbs.back() == 0) limbs.pop_back();
    for (int i = 0; i < 9 && (remainder != 0 || !limbs.empty()); ++i, remainder /= 10) {
      out += static_cast<char>('0' + remainder % 10);
    }
  }
  std::reverse(out.begin() + static_cast<std::ptrdiff_t>(start), out.end());
}

std::optional<int64_t> narrowed(const Value& unscaled) {
  return unscaled.kind == Kind::integer ? unscaled.word : narrow_unscaled(unscaled.bytes);
}

void append_integer(const Value& unscaled, std::string& out) {
  if (const auto number = narrowed(unscaled)) {
    std::array<char, 20> digits;
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), *number).ptr);
  } else {
    append_wide_integer(unscaled.bytes, out);
  }
}

}  // namespace

std::string_view without_sign_extension(std::string_view bytes) {
  const char fill = is_negative(bytes) ? '\xFF' : '\0';
  while (bytes.size() > 1 && bytes[0] == fill && ((bytes[1] ^ fill) & 0x80) == 0) {
    bytes.remove_prefix(1);
  }
  return bytes;
}

std::optional<int64_t> narrow_unscaled(std::string_view bytes) {
  if (bytes.size() > 8) bytes = without_sign_extension(bytes);
  if (bytes.size() > 8) return std::nullopt;
  uint64_t number = is_negative(bytes) ? UINT64_MAX : 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(number);
}

void append_decimal(const Value& unscaled, int scale, std::string& out) {
  size_t start = out.size();
  append_integer(unscaled, out);
  if (scale == 0) return;
  if (out[start] == '-') ++start;
  const auto fraction = static_cast<size_t>(scale);
  const size_t digits = out.size() - start;
  if (digits <= fraction) out.insert(start, fraction + 1 - digits, '0');
  out.insert(out.size() - fraction, 1, '.');
}

double decimal_to_double(const Value& unscaled, int scale) {
  const auto number = narrowed(unscaled);
  if (number && is_exact_double(*number) && std::cmp_less(scale, exact_powers_of_ten.size())) {
    return static_cast<double>(*number) / exact_powers_of_ten[static_cast<size_t>(scale)];
  }
  std::string text;
  append_integer(unscaled, text);
  const bool is_huge = std::cmp_greater(text.size(), scale);
  text += "e-";
  text += std::to_string(scale);
  double result = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), result).ec != std::errc()) {
    return std::copysign(is_huge ? HUGE_VAL : 0.0, text[0] == '-' ? -1.0 : 1.0);
  }
  return result;
}

Value decimal_as_sql(const Value& unscaled, int scale, SqlType column_type, std::string& scratch) {
  if (column_type == SqlType::real) return Value::real(decimal_to_double(unscaled, scale));
  if (const auto number = scale == 0 ? narrowed(unscaled) : std::nullopt) {
    return Value::integer(*number);
  }
  scratch.clear();
  append_decimal(unscaled, scale, scratch);
  return Value::text(scratch);
}

}  // namespace pq
