#include "reader/compute/calendar.h"

#include <algorithm>
#include <chrono>

#include "reader/base/text.h"
#include "reader/compute/declined.h"

namespace pq {
namespace {

constexpr std::string_view timestamp_format = "%Y-%m-%d %H:%M:%S";
// From here on, a fraction may be rounded up to a second.
constexpr uint32_t nearly_a_second = 999'000'000;

// Whether the text starts as `shape` does, where 0 stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::equal(shape.begin(), shape.end(), text.begin(),
                    [](char wanted, char c) { return wanted == '0' ? is_digit(c) : c == wanted; });
}

unsigned digits_at(std::string_view text, size_t at, size_t count) {
  unsigned number = 0;
  for (const char c : text.substr(at, count)) number = number * 10 + unsigned(c - '0');
  return number;
}

std::optional<int64_t> parse_day(std::string_view text) {
  using namespace std::chrono;
  if (!has_shape(text, "0000-00-00")) return std::nullopt;
  const year_month_day date(year(static_cast<int>(digits_at(text, 0, 4))),
                            month(digits_at(text, 5, 2)), day(digits_at(text, 8, 2)));
  if (!date.ok()) return std::nullopt;
  return sys_days(date).time_since_epoch().count();
}

// A date, perhaps with a time that has a fraction and a Z. Other forms have rules of their own.
std::optional<Instant> parse_instant(std::string_view text) {
  const std::optional<int64_t> day = parse_day(text);
  if (!day) return std::nullopt;
  Instant instant = {*day * seconds_per_day, 0};
  text.remove_prefix(10);
  if (text.empty()) return instant;
  if (text.ends_with('Z')) text.remove_suffix(1);
  if (!has_shape(text, " 00:00") && !has_shape(text, "T00:00")) return std::nullopt;
  const bool has_seconds = has_shape(text.substr(6), ":00");
  const unsigned hour = digits_at(text, 1, 2);
  const unsigned minute = digits_at(text, 4, 2);
  const unsigned second = has_seconds ? digits_at(text, 7, 2) : 0;
  if (hour > 23 || minute > 59 || second > 59) return std::nullopt;
  instant.seconds += hour * 3600 + minute * 60 + second;
  text.remove_prefix(has_seconds ? 9 : 6);
  if (text.empty()) return instant;
  constexpr std::string_view longest_fraction = ".000000000";
  if (!has_seconds || text.size() < 2 || text.size() > longest_fraction.size() ||
      !has_shape(text, longest_fraction.substr(0, text.size()))) {
    return std::nullopt;
  }
  instant.nanos = digits_at(text, 1, 9);
  for (size_t i = text.size(); i < longest_fraction.size(); ++i) instant.nanos *= 10;
  return instant;
}

// Words other than 'now' and 'subsec' are no times, and nor are dates past the year 9999.
bool is_surely_no_time(std::string_view text) {
  const size_t digits = text.find_first_not_of("0123456789");
  if (text.empty() || (digits > 4 && digits < text.size() && text[digits] == '-')) return true;
  const std::string start = ascii_lower(text.substr(0, 3));
  return start[0] >= 'a' && start[0] <= 'z' && start != "now" && start != "sub";
}

int64_t floor_remainder(int64_t dividend, int64_t divisor) {
  return dividend - floor_divide(dividend, divisor) * divisor;
}

}  // namespace

int64_t read_time(Op op, TimeReading reading, Instant instant) {
  if (reading != TimeReading::capped && instant.nanos >= nearly_a_second &&
      (instant.seconds == last_second ||
       (reading == TimeReading::rounded_within_day &&
        floor_remainder(instant.seconds + 1, seconds_per_day) == 0))) {
    decline("a time may be rounded into the next day");
  }
  if (op == Op::seconds) return instant.seconds;
  // These are SQLite's own steps, since they decide which way half a millisecond goes.
  const int64_t second = floor_remainder(instant.seconds, 60);
  double fraction = instant.nanos / 1e9;
  if (reading == TimeReading::capped) fraction = std::min(fraction, 0.999);
  const double in_minute = (static_cast<double>(second) + fraction) * 1000 + 0.5;
  return (instant.seconds - second) * 1000 + static_cast<int64_t>(in_minute);
}

Value read_time(const Node& node, const Value& text) {
  if (text.kind == Kind::text) {
    if (const std::optional<Instant> instant = parse_instant(text.bytes)) {
      return Value::integer(read_time(node.op, TimeReading(node.integer(0)), *instant));
    }
    if (is_surely_no_time(text.bytes)) return {};
  }
  decline("a date function is given an unusual time");
}

std::optional<int64_t> period_of(std::string_view format) {
  if (format.empty() || format.find('\0') != std::string_view::npos) return std::nullopt;
  int64_t period = seconds_per_day;
  for (size_t at = 0; (at = format.find('%', at)) != std::string_view::npos; at += 2) {
    const char field = at + 1 < format.size() ? format[at + 1] : '\0';
    if (std::string_view("YmdjwHMS%").find(field) == std::string_view::npos) return std::nullopt;
    period = std::min(period, field == 'S' ? 1 : field == 'M' ? 60 : field == 'H' ? 3600 : period);
  }
  return period;
}

bool shows_only_time(std::string_view format) {
  return format.find_first_of("Ymdjw") == std::string_view::npos;
}

void format_seconds(std::string_view format, int64_t seconds, std::string& out) {
  char text[max_temporal_text];
  format_timestamp({seconds, 0}, text);
  out.clear();
  for (size_t at = 0; at < format.size(); ++at) {
    const bool is_directive = format[at] == '%';
    if (is_directive) ++at;
    if (!is_directive || format[at] == '%') {
      out += format[at];
    } else if (format[at] == 'Y') {
      out.append(text, 4);
    } else if (format[at] == 'w') {
      constexpr int64_t thursday = 4;  // 1970-01-01
      out += char('0' + floor_remainder(floor_divide(seconds, seconds_per_day) + thursday, 7));
    } else if (format[at] == 'j') {
      const int64_t new_year = *parse_day(std::string(text, 4) + "-01-01");
      out += std::to_string(1001 + floor_divide(seconds, seconds_per_day) - new_year).substr(1);
    } else {
      out.append(text + timestamp_format.find(format[at]) + 1, 2);
    }
  }
}

// Only the year takes more room in the text than in the format.
std::optional<size_t> prefix_length(std::string_view format) {
  if (!timestamp_format.starts_with(format) || format.size() % 3 != 2) return std::nullopt;
  return format.size() + 2;
}

std::optional<std::string_view> prefix_format(int64_t length) {
  if (length < 4 || length > 19 || length % 3 != 1) return std::nullopt;
  return timestamp_format.substr(0, static_cast<size_t>(length) - 2);
}

}  // namespace pq
