#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>

#include "reader/types/decimal.h"
#include "reader/types/temporal.h"
#include "unit_tests/encoding/encoders.h"
#include "unit_tests/support.h"

namespace pq::test {
namespace {

std::string text_of(Instant instant) {
  std::array<char, max_temporal_text> text{};
  return {text.data(), format_timestamp(instant, text.data())};
}

std::string text_of(const Value& unscaled, int scale) {
  std::string text;
  append_decimal(unscaled, scale, text);
  return text;
}

}  // namespace

TEST_CASE("dates agree with the standard library's calendar") {
  for (int day = first_sortable_day; day <= last_sortable_day; day += 97) {
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
    const auto pad = [](auto number, size_t width) {
      const std::string digits = std::to_string(number);
      return std::string(width - digits.size(), '0') + digits;
    };
    REQUIRE(text_of({day * seconds_per_day, 0}) ==
            concat(pad(static_cast<int>(date.year()), 4), "-",
                   pad(static_cast<unsigned>(date.month()), 2), "-",
                   pad(static_cast<unsigned>(date.day()), 2), " 00:00:00"));
  }
}

TEST_CASE("the ends of each timestamp unit format") {
  CHECK(text_of(Instant::from_ticks(INT64_MIN, TimeUnit::nanos)) ==
        "1677-09-21 00:12:43.145224192");
  CHECK(text_of(Instant::from_ticks(INT64_MAX, TimeUnit::micros)) ==
        "294247-01-10 04:00:54.775807");
  CHECK(text_of(Instant::from_ticks(INT64_MIN, TimeUnit::millis)) ==
        "-292275055-05-16 16:47:04.192");
  CHECK(Instant::from_ticks(INT64_MIN, TimeUnit::nanos).to_ticks(TimeUnit::nanos) == INT64_MIN);
  CHECK_FALSE(Instant::from_ticks(INT64_MAX, TimeUnit::micros).to_ticks(TimeUnit::nanos));
}

TEST_CASE("INT96 undoes Spark's wrapping of far years") {
  constexpr int64_t micros = 9'089'380'393'200'000'000;
  constexpr int64_t per_day = seconds_per_day * 1'000'000;
  const auto wrapped = static_cast<int64_t>(uint64_t{micros} + uint64_t{2440588} * per_day);
  const std::string stored =
      bytes_of(wrapped % per_day * 1000) + bytes_of(static_cast<int32_t>(wrapped / per_day));
  CHECK(text_of(Instant::from_int96(stored)) == "290000-12-30 23:00:00");
}

TEST_CASE("decimals print every digit") {
  CHECK(text_of(Value::integer(-5), 3) == "-0.005");
  CHECK(text_of(Value::integer(INT64_MIN), 0) == "-9223372036854775808");
  CHECK(text_of(Value::blob("\x80" + std::string(15, 0)), 2) ==
        "-1701411834604692317316873037158841057.28");
  CHECK(text_of(Value::blob(std::string(40, '\xFF')), 1) == "-0.1");
  CHECK(mentions(error_of([] { text_of(Value::blob(std::string(100'000, 1)), 0); }), "limit"));
}

TEST_CASE("decimals of any width round as strtod does") {
  Random random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string bytes(1 + random() % (round % 50 == 0 ? 200 : 20), 0);
    for (char& byte : bytes) byte = static_cast<char>(random());
    const auto scale = static_cast<int>(random() % (round % 70 == 0 ? 400 : 30));
    const Value unscaled = Value::blob(bytes);
    REQUIRE(decimal_to_double(unscaled, scale) ==
            std::strtod(text_of(unscaled, scale).c_str(), nullptr));
  }
}

}  // namespace pq::test
