#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pq {

/// What a `key=value` folder says.
struct PartitionValue {
  std::string key;
  std::optional<std::string> value;  ///< Empty for NULL.
};

/// The partition values in a relative path of folders, outermost first.
std::vector<PartitionValue> parse_partitions(std::string_view folders);

/// The one folder's name that `parse_partitions` reads as `partition`, whatever its text is.
std::string partition_folder(const PartitionValue& partition);

/// Another name with the meaning of `folder`, which came from `partition_folder`. The names of two
/// values then differ even where letter case and the forms of accents do not tell names apart.
std::string caseless_partition_folder(std::string_view folder);

/// The value as an integer, unless that would lose something: `01` is a month, `01234` a code.
std::optional<int64_t> partition_integer(std::string_view value);

}  // namespace pq
