#include "reader/format/enums.h"

#include <array>
#include <span>

#include "reader/base/error.h"

namespace pq {
namespace {

std::string name_in(std::span<const char* const> names, int32_t number, const char* unknown) {
  const auto index = static_cast<size_t>(number);
  if (index < names.size() && *names[index] != 0) return names[index];
  return concat(unknown, number);
}

}  // namespace

std::string name_of(PhysicalType type) {
  constexpr std::array names = {"BOOLEAN", "INT32",  "INT64",      "INT96",
                                "FLOAT",   "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"};
  return name_in(names, static_cast<int32_t>(type), "physical type ");
}

std::string name_of(Encoding encoding) {
  constexpr std::array names = {"PLAIN",
                                "",
                                "PLAIN_DICTIONARY",
                                "RLE",
                                "BIT_PACKED",
                                "DELTA_BINARY_PACKED",
                                "DELTA_LENGTH_BYTE_ARRAY",
                                "DELTA_BYTE_ARRAY",
                                "RLE_DICTIONARY",
                                "BYTE_STREAM_SPLIT",
                                "ALP"};
  return name_in(names, static_cast<int32_t>(encoding), "number ");
}

}  // namespace pq
