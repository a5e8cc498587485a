#pragma once

// Reads dates and times in ISO 8601, with or without its separators, and as temporal.h writes
// them. Each function gives nothing for other text, for a day or time that does not exist, and for
// digits finer than a nanosecond.

#include <cstdint>
#include <optional>
#include <string_view>

#include "reader/types/temporal.h"

namespace pq {

/// Days since 1970, from `2024-01-05`, `20240105`, `-0001-01-01` or `+10000-01-01`.
std::optional<int64_t> parse_date(std::string_view text);

/// Nanoseconds since midnight, from `10:00`, `10:00:00.5` or `24:00:00`. No zone but UTC.
std::optional<int64_t> parse_time(std::string_view text);

/// A date, then perhaps `T` or a space, a time, and `Z`, `UTC` or an offset, which is subtracted.
std::optional<Instant> parse_timestamp(std::string_view text);

}  // namespace pq
