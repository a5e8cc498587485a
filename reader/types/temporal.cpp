#include "reader/types/temporal.h"

#include <array>
#include <charconv>
#include <cstring>

#include "reader/base/byte_cursor.h"

namespace pq {
namespace {

// The calendar repeats in eras of 400 years. They count from 0000-03-01 here, so that a leap day is
// the last of its year.
constexpr int64_t days_per_era = 146097;
constexpr int64_t days_from_first_era_to_1970 = 719468;

constexpr auto digit_pairs = [] {
  std::array<char, 200> pairs{};
  for (size_t i = 0; i < 100; ++i) {
    pairs[2 * i] = static_cast<char>('0' + i / 10);
    pairs[2 * i + 1] = static_cast<char>('0' + i % 10);
  }
  return pairs;
}();

char* two_digits(size_t value, char* out) {
  std::memcpy(out, &digit_pairs[2 * value], 2);
  return out + 2;
}

char* three_digits(uint32_t value, char* out) {
  *out = static_cast<char>('0' + value / 100);
  return two_digits(value % 100, out + 1);
}

int fewest_fraction_digits(uint32_t nanos) {
  return nanos == 0 ? 0 : nanos % 1'000'000 == 0 ? 3 : nanos % 1000 == 0 ? 6 : 9;
}

// ":MM:SS", then the fraction.
char* after_hours(uint32_t seconds_in_hour, uint32_t nanos, FractionDigits fraction, char* out) {
  *out++ = ':';
  out = two_digits(seconds_in_hour / 60, out);
  *out++ = ':';
  out = two_digits(seconds_in_hour % 60, out);
  const int digits = fraction ? *fraction : fewest_fraction_digits(nanos);
  if (digits == 0) return out;
  *out++ = '.';
  out = three_digits(nanos / 1'000'000, out);
  if (digits == 3) return out;
  out = three_digits(nanos / 1000 % 1000, out);
  return digits == 6 ? out : three_digits(nanos % 1000, out);
}

char* room_for_text(std::string& scratch) {
  if (scratch.size() < max_temporal_text) scratch.resize(max_temporal_text);
  return scratch.data();
}

template <int64_t PerSecond>
Instant split(int64_t ticks) {
  const int64_t part = ticks % PerSecond;
  return {
      floor_divide(ticks, PerSecond),
      static_cast<uint32_t>((part < 0 ? part + PerSecond : part) * (1'000'000'000 / PerSecond))};
}

}  // namespace

Instant Instant::from_ticks(int64_t ticks, TimeUnit unit) {
  switch (unit) {
    case TimeUnit::seconds:
      return {ticks, 0};
    case TimeUnit::millis:
      return split<1'000>(ticks);
    case TimeUnit::micros:
      return split<1'000'000>(ticks);
    case TimeUnit::nanos:
      break;
  }
  return split<1'000'000'000>(ticks);
}

Instant Instant::from_int96(std::string_view bytes) {
  constexpr int64_t julian_day_of_1970 = 2440588;
  constexpr uint64_t micros_per_day = seconds_per_day * 1'000'000;
  const auto nanos = load<int64_t>(bytes.data());
  const int64_t days = load<int32_t>(bytes.data() + 8) - julian_day_of_1970;
  // Spark lets 64-bit microseconds wrap when it writes far years; wrapping again restores them.
  const uint64_t micros = static_cast<uint64_t>(days) * micros_per_day +
                          static_cast<uint64_t>(floor_divide(nanos, 1000));
  Instant instant = from_ticks(static_cast<int64_t>(micros), TimeUnit::micros);
  instant.nanos += static_cast<uint32_t>((nanos % 1000 + 1000) % 1000);
  return instant;
}

std::optional<int64_t> Instant::to_ticks(TimeUnit unit) const {
  const int64_t per_second = ticks_per_second(unit);
  const __int128_t ticks = __int128_t{seconds} * per_second + nanos / (1'000'000'000 / per_second);
  if (ticks < INT64_MIN || ticks > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(ticks);
}

int64_t day_number(int64_t year, int64_t month, int64_t day) {
  const int64_t year_from_march = month <= 2 ? year - 1 : year;
  const int64_t era = floor_divide(year_from_march, 400);
  const int64_t year_of_era = year_from_march - era * 400;
  const int64_t day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
  const int64_t day_of_era = 365 * year_of_era + year_of_era / 4 - year_of_era / 100 + day_of_year;
  return era * days_per_era + day_of_era - days_from_first_era_to_1970;
}

char* format_date(int64_t days, char* out) {
  const int64_t shifted = days + days_from_first_era_to_1970;
  const int64_t era = floor_divide(shifted, days_per_era);
  const auto day_of_era = static_cast<uint32_t>(shifted - era * days_per_era);
  const uint32_t year_of_era =
      (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146096) / 365;
  const uint32_t day_of_year =
      day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
  const uint32_t month_from_march = (5 * day_of_year + 2) / 153;
  const uint32_t month = month_from_march < 10 ? month_from_march + 3 : month_from_march - 9;
  const int64_t year = era * 400 + year_of_era + static_cast<int64_t>(month <= 2);

  if (year < 0) *out++ = '-';
  const auto magnitude = static_cast<uint64_t>(year < 0 ? -year : year);
  out = magnitude < 10000 ? two_digits(magnitude % 100, two_digits(magnitude / 100, out))
                          : std::to_chars(out, out + 20, magnitude).ptr;
  *out++ = '-';
  out = two_digits(month, out);
  *out++ = '-';
  return two_digits(day_of_year - (153 * month_from_march + 2) / 5 + 1, out);
}

char* format_time(int64_t ticks, TimeUnit unit, char* out, FractionDigits fraction) {
  // Writers do store 24:00:00, and nothing stops a time from lying further outside the day.
  if (ticks < 0) *out++ = '-';
  const auto magnitude =
      ticks < 0 ? 0 - static_cast<uint64_t>(ticks) : static_cast<uint64_t>(ticks);
  const auto per_second = static_cast<uint64_t>(ticks_per_second(unit));
  const uint64_t seconds = magnitude / per_second;
  const uint64_t hours = seconds / 3600;
  out = hours < 100 ? two_digits(hours, out) : std::to_chars(out, out + 20, hours).ptr;
  return after_hours(static_cast<uint32_t>(seconds % 3600),
                     static_cast<uint32_t>(magnitude % per_second * (1'000'000'000 / per_second)),
                     fraction, out);
}

char* format_timestamp(Instant instant, char* out, FractionDigits fraction) {
  const int64_t day = instant.day();
  const auto seconds = static_cast<uint32_t>(instant.seconds - day * seconds_per_day);
  out = format_date(day, out);
  *out++ = ' ';
  return after_hours(seconds % 3600, instant.nanos, fraction, two_digits(seconds / 3600, out));
}

std::string_view date_text(int64_t days, std::string& scratch) {
  char* start = room_for_text(scratch);
  return {start, format_date(days, start)};
}

std::string_view time_text(int64_t ticks, TimeUnit unit, FractionDigits fraction,
                           std::string& scratch) {
  char* start = room_for_text(scratch);
  return {start, format_time(ticks, unit, start, fraction)};
}

std::string_view timestamp_text(Instant instant, FractionDigits fraction, std::string& scratch) {
  char* start = room_for_text(scratch);
  return {start, format_timestamp(instant, start, fraction)};
}

}  // namespace pq
