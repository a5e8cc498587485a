#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace pq {

struct PageLocation {
  int64_t offset = -1;
  int64_t bytes = -1;  ///< The header included.
  int64_t first_row = -1;
};

/// The OffsetIndex: where each data page of a chunk is. Nothing in it has been checked.
std::vector<PageLocation> parse_offset_index(std::string_view bytes);

/// Statistics for each data page of a chunk. The lists may differ in length, and the bounds point
/// into the bytes that were parsed.
struct ColumnIndex {
  std::vector<bool> null_pages;
  std::vector<std::string_view> min_values;
  std::vector<std::string_view> max_values;
  std::vector<int64_t> null_counts;
  std::vector<int64_t> nan_counts;
};

ColumnIndex parse_column_index(std::string_view bytes);

}  // namespace pq
