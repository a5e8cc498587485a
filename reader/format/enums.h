#pragma once

// The enumerations of parquet.thrift, with its numbers. A file may hold others.

#include <cstdint>
#include <string>

namespace pq {

enum class PhysicalType : int32_t {
  boolean,
  int32,
  int64,
  int96,
  float32,
  float64,
  byte_array,
  fixed_len_byte_array
};

enum class Repetition : int32_t { required, optional, repeated };

enum class Encoding : int32_t {
  plain = 0,
  plain_dictionary = 2,
  rle = 3,
  bit_packed = 4,
  delta_binary_packed = 5,
  delta_length_byte_array = 6,
  delta_byte_array = 7,
  rle_dictionary = 8,
  byte_stream_split = 9,
  alp = 10,
};

enum class PageType : int32_t { data, index, dictionary, data_v2 };

/// The members of the LogicalType union. The last two exist only as ConvertedType.
enum class Annotation : int32_t {
  none = 0,
  string = 1,
  map = 2,
  list = 3,
  enumeration = 4,
  decimal = 5,
  date = 6,
  time = 7,
  timestamp = 8,
  integer = 10,
  null = 11,
  json = 12,
  bson = 13,
  uuid = 14,
  float16 = 15,
  variant = 16,
  geometry = 17,
  geography = 18,
  interval = 1 << 16,
  map_key_value,
};

enum class TimeUnit : uint8_t { seconds, millis, micros, nanos };

/// The members of the ColumnOrder union.
enum class ColumnOrder : int32_t { absent, type_defined, ieee_754_total, int96_timestamp };

constexpr bool uses_dictionary(Encoding encoding) {
  return encoding == Encoding::plain_dictionary || encoding == Encoding::rle_dictionary;
}

std::string name_of(PhysicalType type);
std::string name_of(Encoding encoding);

}  // namespace pq
