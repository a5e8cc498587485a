#include "reader/dataset/partitions.h"

#include "reader/base/error.h"
#include "reader/base/text.h"
#include "reader/io/path.h"
#include "reader/io/url.h"

namespace pq {
namespace {

constexpr std::string_view null_value = "__HIVE_DEFAULT_PARTITION__";

void append_escape(char c, std::string& out) {
  const auto byte = static_cast<uint8_t>(c);
  out += {'%', upper_hex_digits[byte >> 4], upper_hex_digits[byte & 15]};
}

// Characters beyond ASCII stay, since their escapes would soon make a name too long.
std::string escape(std::string_view text, bool escapes_first) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    // Windows drops a final dot.
    if ((at == 0 && escapes_first) || text.substr(at) == ".") {
      append_escape(text[at], out);
    } else {
      out += byte >= 0x80 ? std::string(1, text[at]) : percent_encode(text.substr(at, 1));
    }
  }
  return out;
}

}  // namespace

std::vector<PartitionValue> parse_partitions(std::string_view folders) {
  std::vector<PartitionValue> values;
  for (const std::string_view name : split_levels(folders)) {
    const size_t equals = name.find('=');
    if (equals == 0 || equals == std::string_view::npos) continue;
    const std::string_view value = name.substr(equals + 1);
    values.push_back({decode_percent(name.substr(0, equals)), std::nullopt});
    if (value != null_value) values.back().value = decode_percent(value);
  }
  return values;
}

std::string partition_folder(const PartitionValue& partition) {
  const auto& [key, value] = partition;
  const bool looks_hidden = key.starts_with('.') || key.starts_with('_');
  // DuckDB takes the bare word for NULL too.
  const bool looks_null =
      value && (equal_ignoring_case(*value, null_value) || equal_ignoring_case(*value, "NULL"));
  return concat(escape(key, looks_hidden), "=",
                value ? escape(*value, looks_null) : std::string(null_value));
}

std::string caseless_partition_folder(std::string_view folder) {
  const size_t value_start = folder.find('=') + 1;
  std::string out(folder.substr(0, value_start));
  for (const char c : decode_percent(folder.substr(value_start))) append_escape(c, out);
  return out;
}

std::optional<int64_t> partition_integer(std::string_view value) {
  const std::string_view digits = value.substr(value.starts_with('-') ? 1 : 0);
  if (digits.size() > 2 && digits[0] == '0') return std::nullopt;
  return parse_integer(value);
}

}  // namespace pq
