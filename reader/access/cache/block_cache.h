#pragma once

#include <memory>
#include <string>
#include <vector>

#include "reader/access/cache/cached_column.h"
#include "reader/scan/scan_request.h"

namespace pq {

/// Random access to a table's values, through decoded blocks that outlast any one query.
/// Not thread-safe; `resources` must outlive it.
class BlockCache {
 public:
  BlockCache(const std::shared_ptr<const Table>& table, const Resources& resources)
      : shared_{.table = table, .resources = resources, .prefetch = ProbePrefetch(*table)},
        columns_(shared_.table->columns().size()) {}

  const Table& table() const { return *shared_.table; }
  const Interrupt& interrupt() const { return shared_.resources.interrupt; }

  /// The block of `column` that holds `position`. It lasts until the budget is next used.
  Block& block(size_t column, uint64_t position) { return cached(column).block(position); }
  /// The SQL value, which lasts as long as its block does and `scratch` is unchanged.
  Value value(size_t column, uint64_t position, std::string& scratch);

  /// The positions of a row group in pages whose bounds allow the filter. Adds to `cost`.
  Ranges matching_rows(const ColumnFilter& filter, size_t group, uint64_t& cost);
  /// The column must be a leaf in that row group. They last until the budget is next used.
  const PageZones& page_zones(size_t column, size_t group) {
    return cached(column).page_zones(group);
  }
  /// Null unless the column is being served from a spill file.
  const SpilledColumn* spilled(size_t column) { return cached(column).spilled(); }

  /// Says what a look-up will read, so that remote files can be asked for all of it at once.
  void expect(const Filters& filters, const std::vector<size_t>& columns) {
    shared_.prefetch.expect(filters, columns);
  }

  /// Closes all files, which a table must not keep open between statements.
  void end_statement();

 private:
  CachedColumn& cached(size_t column) {
    if (!columns_[column]) add_column(column);
    return *columns_[column];
  }
  void add_column(size_t column);

  CachedColumn::Shared shared_;
  std::vector<std::unique_ptr<CachedColumn>> columns_;
  std::vector<CachedColumn*> used_columns_;
};

}  // namespace pq
