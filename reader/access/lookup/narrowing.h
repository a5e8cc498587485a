// Ways to narrow `rows` to a few that may pass the filters. Each gives nothing if too many remain.
#pragma once

#include <optional>

#include "reader/access/cache/block_cache.h"
#include "reader/access/history.h"

namespace pq {

/// Past this, a scan's threads and bounded memory win over cached blocks.
inline constexpr uint64_t max_searched_rows = 256 * 1024;

/// By the bounds of pages. Adds to `cost`.
std::optional<Ranges> narrow_to_pages(const Filters& filters, const Ranges& rows, BlockCache& cache,
                                      uint64_t& cost);

/// By one filter's bounds, where they leave a page or two of one row group. That is how a probe
/// of a sorted column usually ends, and this finds out at a fraction of the general cost.
std::optional<Range> narrow_to_adjacent_pages(const ColumnFilter& filter, BlockCache& cache);

/// By the history's index, if it has one.
std::optional<Ranges> narrow_by_index(const Filters& filters, const Ranges& rows,
                                      const History& history);

}  // namespace pq
