#include "reader/access/cache/block_cache.h"

namespace pq {

void BlockCache::add_column(size_t column) {
  auto added = std::make_unique<CachedColumn>(shared_, column);
  used_columns_.push_back(added.get());
  columns_[column] = std::move(added);
}

Value BlockCache::value(size_t column, uint64_t position, std::string& scratch) {
  const Block& found = block(column, position);
  try {
    return found.at(position, scratch);
  } catch (const Error&) {
    GroupColumns(table(), table().group_of(position)).in_column(column, [] { throw; });
    throw;
  }
}

Ranges BlockCache::matching_rows(const ColumnFilter& filter, size_t group, uint64_t& cost) {
  const RowGroup& rows = table().groups()[group];
  if (table().source(rows, filter.column).origin != ColumnSource::Origin::leaf)
    return Ranges(rows.rows);
  uint64_t tested = 0;
  Ranges positions;
  for (const Range& range :
       page_zones(filter.column, group).matching_rows(filter.predicate.values, tested)) {
    positions.add({rows.rows.begin + range.begin, rows.rows.begin + range.end});
  }
  cost += tested * costs::test_zone;
  return positions;
}

void BlockCache::end_statement() {
  shared_.pinned_file.reset();
  shared_.prefetch.reset();
  shared_.filled_bytes = 0;
  shared_.memory_reuse.reset();
  for (CachedColumn* column : used_columns_) column->end_statement();
}

}  // namespace pq
