#pragma once

#include <memory>
#include <span>

#include "reader/access/cache/block_cache.h"
#include "reader/access/query.h"
#include "reader/scan/batch.h"

namespace pq {

/// Drains a source whose rows are few, and sorts them by values fetched from `cache`.
std::unique_ptr<BatchSource> sort_found_rows(BatchSource& found, std::span<const SortKey> order,
                                             BlockCache& cache);

}  // namespace pq
