#pragma once

#include "reader/access/cache/block_cache.h"
#include "reader/access/history.h"
#include "reader/scan/batch.h"

namespace pq {

/// Finds rows through the cache. Its batches hold positions only. References must outlive it.
///
/// The probes of a join usually differ only in the values of their key. Starting the last one again
/// with new values takes a fraction of the time that planning another query does.
class Lookup : public BatchSource {
 public:
  /// Has the column's filter ask for another value, which is not NULL. Returns false, and does
  /// nothing, unless it asks for just one. Only `restart` may follow.
  bool replace_value(size_t column, const Value& value) {
    for (ColumnFilter& filter : filters_) {
      if (filter.column != column) continue;
      ValueSet& set = filter.predicate.values;
      if (!filter.predicate.is_plain() || !set.is_points() || set.intervals().size() != 1) break;
      set.replace_only_value(value);
      return true;
    }
    return false;
  }

  /// Starts again on all rows of the table, as one more query in the history. Returns false if
  /// another strategy may now be better, after which the look-up may only be destroyed.
  virtual bool restart() = 0;

 protected:
  Lookup(History& history, Filters filters, BlockCache& cache)
      : history_(history), filters_(std::move(filters)), cache_(cache) {}

  History& history() const { return history_; }
  const Filters& filters() const { return filters_; }
  BlockCache& cache() const { return cache_; }

 private:
  History& history_;
  Filters filters_;
  BlockCache& cache_;
};

}  // namespace pq
