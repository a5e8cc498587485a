#pragma once

#include <map>

#include "reader/aggregate/aggregate_query.h"
#include "reader/compute/declined.h"
#include "reader/scan/batch.h"

namespace pq {

/// Thrown for a time outside the years 0 to 9999, whose text does not sort as its number does.
class TimeOutOfOrder final : public Declined {
 public:
  TimeOutOfOrder() : Declined("a time lies outside the years 0 to 9999") {}
};

/// Lets a query work on the day numbers and ticks of DATE and TIMESTAMP columns, so that text is
/// written for a few groups rather than for every row.
class StoredTimes {
 public:
  /// Reads every column as SQL values.
  StoredTimes() = default;

  /// Rewrites `query` for those columns that every row group among `rows` stores alike.
  StoredTimes(const Table& table, const Ranges& rows, AggregateQuery& query);

  /// The columns to read in their stored form.
  std::vector<size_t> columns() const;

  /// If the expression is such a column, what turns its values into SQL values. Otherwise null.
  const Mapping* mapping_of(const Program& program, NodeId id) const;

  /// Flattens those columns of a batch, and may throw `TimeOutOfOrder`.
  void prepare(Batch& batch) const;

 private:
  class Rewriter;

  std::map<size_t, Mapping> mappings_;
};

}  // namespace pq
