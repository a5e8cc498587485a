#pragma once

#include <optional>

#include "reader/access/cache/block_cache.h"
#include "reader/access/query.h"

namespace pq {

/// Two queries whose results, one after the other, are that of a third. Neither skips any row.
struct SplitQuery {
  Query first;
  Query rest;
};

/// Cuts about `count` rows off the front of an ordered query, where they can be found by bisection:
/// the order is by descending position, or by a sorted column whose range is the only filter. They
/// then make a narrow look-up. This serves paging by key, and the latest row before a given time.
std::optional<SplitQuery> split_off_first_rows(const Query& query, uint64_t count,
                                               BlockCache& cache);

}  // namespace pq
