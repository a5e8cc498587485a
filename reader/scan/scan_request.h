#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "reader/base/ranges.h"
#include "reader/filter/predicate.h"
#include "reader/scan/table.h"

namespace pq {

struct ColumnFilter {
  size_t column = 0;
  Predicate predicate;
};

using Filters = std::vector<ColumnFilter>;

/// Adds `predicate` to the column's filter, so that each column has one at most.
void add_filter(Filters& filters, size_t column, Predicate predicate);

/// Rough costs in nanoseconds. They weigh repeated scans against building an index.
namespace costs {
inline constexpr uint64_t test_zone = 20;
inline constexpr uint64_t open_group = 10'000;
inline constexpr uint64_t scan_row = 6;
inline constexpr uint64_t test_cached_row = 1;
inline constexpr uint64_t fetch_row = 20;
inline constexpr uint64_t search_block = 200;
inline constexpr uint64_t index_row = 12;
inline constexpr uint64_t index_row_on_disk = 40;
inline constexpr uint64_t fingerprints_per_nanosecond = 3;
}  // namespace costs

struct ScanRequest {
  Ranges rows = {};  ///< Positions.
  Filters filters = {};
  /// Columns that every batch must hold.
  std::vector<size_t> required_columns = {};
  /// Columns that the consumer probably needs. A batch goes without one that cannot be read, so
  /// that the error is met only if the value is asked for.
  std::vector<size_t> columns = {};
  /// Those of the above that come in their stored form, wherever their source is a leaf.
  std::vector<size_t> stored_columns = {};
  /// False when these row groups were counted in the table's statistics already.
  bool counts_pruning = true;
  bool includes_deleted_rows = false;
  /// If set, the scan adds its cost to it.
  std::shared_ptr<Counter> cost = nullptr;
  /// How many rows will probably be read. It changes only the speed.
  std::optional<uint64_t> limit = std::nullopt;
};

/// The part of `rows` in row groups whose zones allow every filter. Adds to `cost`.
Ranges prune_row_groups(const Table& table, const Filters& filters, const Ranges& rows,
                        uint64_t& cost);

/// Records a query that looks only at `rows`.
void count_scan(const Table& table, const Ranges& rows);

/// Records a look-up in an index, which finds its rows without considering row groups.
void count_probe(const Table& table, bool found);

}  // namespace pq
