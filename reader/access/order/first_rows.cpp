#include "reader/access/order/first_rows.h"

#include <algorithm>

#include "reader/scan/prefetch/read_plan.h"

namespace pq {
namespace {

SplitQuery two_copies(const Query& query) {
  SplitQuery split = {.first = query, .rest = {}};
  split.first.skipped = split.first.offset = 0;
  split.first.limit.reset();
  split.rest = split.first;
  split.rest.is_counted = false;
  return split;
}

std::optional<SplitQuery> split_by_position(const Query& query, uint64_t count,
                                            const Table& table) {
  const Ranges rows = query.rowids ? table.positions_of(*query.rowids) : Ranges({0, table.rows()});
  if (!query.filters.empty() || rows.count() <= count) return std::nullopt;
  const uint64_t cut = table.rowid(rows.drop(rows.count() - count)[0].begin);
  const Ranges rowids = query.rowids.value_or(Ranges::all());
  SplitQuery split = two_copies(query);
  split.first.rowids = rowids.intersect(Range{cut, UINT64_MAX});
  split.rest.rowids = rowids.intersect(Range{0, cut});
  return split;
}

// The position `count` rows into the order, supposing that the whole column ascends.
std::optional<uint64_t> guess_position(const Query& query, uint64_t count, BlockCache& cache) {
  const Table& table = cache.table();
  const ColumnFilter& filter = query.filters[0];
  const bool descending = query.order[0].descending;
  const auto front_of = [&](const Ranges& rows) {
    return descending ? rows.back().end - 1 : rows[0].begin;
  };
  uint64_t cost = 0;
  const Ranges groups = table.zones(filter.column).matching(filter.predicate.values, cost);
  if (groups.empty()) return std::nullopt;
  const Ranges pages = cache.matching_rows(filter, front_of(groups), cost);
  if (pages.empty()) return std::nullopt;
  Block& block = cache.block(filter.column, front_of(pages));
  if (!block.is_sorted()) return std::nullopt;
  const Range match = block.find(filter.predicate.values.intervals()[0]);
  return descending ? match.end - std::min(match.end, count)
                    : std::min(match.begin + count, table.rows()) - 1;
}

}  // namespace

std::optional<SplitQuery> split_off_first_rows(const Query& query, uint64_t count,
                                               BlockCache& cache) {
  const SortKey& key = query.order[0];
  if (key.column == SortKey::by_position) return split_by_position(query, count, cache.table());
  if (query.filters.size() != 1 || query.filters[0].column != key.column || query.rowids)
    return std::nullopt;
  const ValueSet& range = query.filters[0].predicate.values;
  if (range.has_null() || range.is_points() || range.intervals().size() != 1) return std::nullopt;

  // Any value cuts the order in two, so a wrong guess costs only time.
  std::string scratch;
  Value cut;
  // The query itself may not need the page that the guess reads.
  unless_damaged([&] {
    if (const auto position = guess_position(query, count, cache))
      cut = cache.value(key.column, *position, scratch);
  });
  if (cut.is_null()) return std::nullopt;
  SplitQuery split = two_copies(query);
  split.first.filters[0].predicate.values =
      range.intersect(key.descending ? ValueSet::above(cut, true) : ValueSet::below(cut, true));
  split.rest.filters[0].predicate.values =
      range.intersect(key.descending ? ValueSet::below(cut, false) : ValueSet::above(cut, false));
  return split;
}

}  // namespace pq
