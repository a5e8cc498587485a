#pragma once

#include "reader/aggregate/group_table.h"
#include "reader/aggregate/stored_times.h"

namespace pq {

/// Adds to `groups` those row groups among `rows` whose footers answer the query, and returns the
/// rows that must still be read.
///
/// A footer gives counts, and extremes where its bounds are trusted and exact, provided that no
/// row is deleted, all rows surely pass the filters, and all have the same keys.
Ranges answer_from_footers(const Table& table, const Ranges& rows, const AggregateQuery& query,
                           const StoredTimes& times, GroupTable& groups,
                           const Interrupt& interrupt);

}  // namespace pq
