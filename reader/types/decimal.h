#pragma once

// A decimal is an unscaled integer, either of 64 bits or as big-endian two's complement bytes,
// divided by ten to the power of its scale.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "reader/base/value.h"
#include "reader/types/sql_type.h"

namespace pq {

/// Printing takes time quadratic in the digits, so a value or a scale past this is refused.
inline constexpr int max_decimal_digits = 10'000;

/// The same number in the fewest bytes.
std::string_view without_sign_extension(std::string_view bytes);

/// Empty if the number needs more than 64 bits.
std::optional<int64_t> narrow_unscaled(std::string_view bytes);

/// Every digit and the full scale, as in `-0.50`. `unscaled` is an integer or a blob.
void append_decimal(const Value& unscaled, int scale, std::string& out);

/// The nearest double, correctly rounded.
double decimal_to_double(const Value& unscaled, int scale);

/// A real in a REAL column. In any other, an integer if the scale is 0 and it fits, or else text.
Value decimal_as_sql(const Value& unscaled, int scale, SqlType column_type, std::string& scratch);

/// The powers of ten that a double holds exactly.
inline constexpr std::array exact_powers_of_ten = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/// A double holds every integer up to this one.
inline constexpr int64_t max_exact_double = int64_t{1} << 53;

/// Whether a double holds `number` exactly, so that dividing by an exact power rounds only once.
constexpr bool is_exact_double(int64_t number) {
  return number >= -max_exact_double && number <= max_exact_double;
}

}  // namespace pq
