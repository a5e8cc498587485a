#pragma once

// Estimates for planning, from footers alone. They look at a sample of row groups, so their cost
// does not grow with the table.

#include "reader/access/query.h"

namespace pq {

/// The fraction of rows whose value lies in `set`, if bounds say anything about that.
std::optional<double> estimate_selectivity(const Table& table, size_t column, const ValueSet& set);

/// How many rows share one value of the column.
double estimate_rows_per_value(const Table& table, size_t column);

/// Whether the row groups' bounds hardly overlap, so that a look-up needs few of them.
bool is_clustered(const Table& table, size_t column);

/// Whether the column's first chunk has a bloom filter.
bool has_bloom_filter(const Table& table, size_t column);

/// The memory that one row takes while the query's rows are sorted.
size_t sorted_row_bytes(const Table& table, const Query& query);

/// Whether the query probably reads only its sort keys, and these repeat enough for a `KeyTally`.
bool suits_tally(const Table& table, const Query& query);

}  // namespace pq
