#pragma once

#include <optional>
#include <span>
#include <vector>

#include "reader/scan/scan_request.h"

namespace pq {

/// NULLs come first when ascending, and last when descending.
struct SortKey {
  static constexpr size_t by_position = SIZE_MAX;

  size_t column = by_position;
  bool descending = false;
};

inline std::vector<size_t> key_columns(std::span<const SortKey> order) {
  std::vector<size_t> columns;
  for (const SortKey& key : order) {
    if (key.column != SortKey::by_position) columns.push_back(key.column);
  }
  return columns;
}

/// Whether a query is the inner loop of something, such as a join.
enum class Loop : uint8_t {
  none,
  likely,   ///< It is the first, and its values were computed, as those of an outer row are.
  certain,  ///< It is the second or later.
};

/// Which rows of a table are wanted, and how.
struct Query {
  std::optional<Ranges> rowids;  ///< Empty for all.
  Filters filters;
  /// Rows that tie come in order of position.
  std::vector<SortKey> order;
  uint64_t skipped = 0;  ///< How many of the first rows to leave out.

  // The rest are hints, which change only the speed.
  std::vector<size_t> columns;           ///< Probably read.
  std::vector<size_t> possible_columns;  ///< Perhaps read.
  std::optional<uint64_t> limit;         ///< How many rows will probably be read or skipped.
  uint64_t offset = 0;                   ///< How many of those will probably be passed over unseen.
  bool reads_every_row = false;
  Loop loop = Loop::none;
  bool is_counted = true;  ///< Whether it shows in the table's statistics.
};

}  // namespace pq
