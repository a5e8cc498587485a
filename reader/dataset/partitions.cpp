#include "reader/dataset/partitions.h"

#include "reader/base/text.h"
#include "reader/io/path.h"

namespace pq {
std::vector<PartitionValue> parse_partitions(std::string_view folders) {
  std::vector<PartitionValue> values;
  for (const std::string_view name : split_levels(folders)) {
    const size_t equals = name.find('=');
    if (equals == 0 || equals == std::string_view::npos) continue;
    const std::string_view value = name.substr(equals + 1);
    values.push_back({decode_percent(name.substr(0, equals)), std::nullopt});
    if (value != "__HIVE_DEFAULT_PARTITION__") values.back().value = decode_percent(value);
  }
  return values;
}

std::optional<int64_t> partition_integer(std::string_view value) {
  const std::string_view digits = value.substr(value.starts_with('-') ? 1 : 0);
  if (digits.size() > 2 && digits[0] == '0') return std::nullopt;
  return parse_integer(value);
}

}  // namespace pq
