#pragma once

#include <optional>
#include <vector>

#include "reader/access/query.h"

namespace pq {

/// The stages of a sort. Each takes over where the one before ended, and only if the consumer gets
/// that far.
struct SortPlan {
  /// First come rounds that find only this many top rows, since `max()` and LIMIT need no more.
  std::vector<size_t> top_rounds;
  /// Then, if only keys are read and they repeat, the rest are counted.
  bool tries_tally = false;
  /// Otherwise all rows are sorted. If they fit neither the memory nor a spill file, rounds of this
  /// many top rows go on to the end.
  size_t rows_per_last_round = 1;
};

/// `rows` is how many the query may find.
SortPlan plan_sort(const Table& table, const Query& query, uint64_t rows, size_t memory);

/// What a host knows of a sort while it plans.
struct SortProspect {
  double rows = 0;
  std::optional<double> limit;
  bool may_be_extreme = false;  ///< Whether it looks like `min()` or `max()`.
};

/// Whether the query's order can probably be had within `memory`.
bool is_worth_sorting(const Table& table, const Query& query, const SortProspect& prospect,
                      size_t memory);

}  // namespace pq
