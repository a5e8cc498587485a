#pragma once

// SQLite's date functions, for the years 0 to 9999.

#include <optional>
#include <string>
#include <string_view>

#include "reader/compute/program.h"
#include "reader/types/temporal.h"

namespace pq {

inline constexpr int64_t first_second = first_sortable_day * seconds_per_day;
inline constexpr int64_t last_second = (last_sortable_day + 1) * seconds_per_day - 1;

/// The first constant of `Op::seconds` and `Op::milliseconds`. A second one, the ticks in a second,
/// says that the argument is a count of ticks. Without it, the argument is text.
enum class TimeReading : uint8_t {
  /// A fraction is never rounded up to a whole second, as in newer versions of SQLite.
  capped,
  /// It may be, which shows in milliseconds but not in the fields of the date and the time.
  rounded,
  /// As `rounded`, but a time that is rounded into the next day is declined.
  rounded_within_day,
};

/// `Op::seconds` or `Op::milliseconds`, of text that is not NULL and of an instant.
Value read_time(const Node& node, const Value& text);
int64_t read_time(Op op, TimeReading reading, Instant instant);

/// The text of a format of strftime() is the same throughout each period of this many seconds.
/// Empty if `format_seconds` does not know every field.
std::optional<int64_t> period_of(std::string_view format);

/// Whether the format shows nothing but the time of day.
bool shows_only_time(std::string_view format);

/// Replaces `out`.
void format_seconds(std::string_view format, int64_t seconds, std::string& out);

/// If the format writes the start of a TIMESTAMP column's text, how many characters of it.
std::optional<size_t> prefix_length(std::string_view format);

/// The format that writes the first `length` characters of such text, if there is one.
std::optional<std::string_view> prefix_format(int64_t length);

}  // namespace pq
