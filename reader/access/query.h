#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reader/scan/scan_request.h"

namespace pq {

/// NULLs come first when ascending, and last when descending.
struct SortKey {
  static constexpr size_t by_position = SIZE_MAX;

  size_t column = by_position;
  bool descending = false;
};

/// Which rows of a table are wanted, and how.
struct Query {
  std::optional<Ranges> rowids;  ///< Empty for all.
  Ranges rows;
  Filters filters;

  /// Rows that tie come in order of position.
  std::vector<SortKey> order;

  uint64_t skipped = 0;  ///< How many of the first rows to leave out.

  // The rest are hints, which change only the speed.

  std::vector<size_t> columns;           ///< Probably read.
  std::vector<size_t> possible_columns;  ///< Perhaps read.
  std::optional<uint64_t> limit;         ///< How many rows will probably be read.
  uint64_t offset = 0;                   ///< How many of those will probably be passed over unseen.
  bool reads_every_row = false;
  bool is_repeated = false;  ///< Whether this is the inner loop of something.

  bool is_counted = true;  ///< Whether it shows in the table's statistics.
  /// If set, the query's scans add their effort to it.
  std::shared_ptr<Counter> effort;
};

}  // namespace pq
