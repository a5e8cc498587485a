#include "reader/scan/group_scan.h"

namespace pq {
namespace {

// The positions that lie in the group, counted from its start.
Ranges within(const RowGroup& group, const Ranges& positions) {
  Ranges rows;
  for (const Range& range : positions.intersect(group.rows)) {
    rows.add({range.begin - group.rows.begin, range.end - group.rows.begin});
  }
  return rows;
}

}  // namespace

const Ranges& GroupScan::rows() {
  const std::lock_guard lock(mutex_);
  if (!rows_) {
    rows_ = prune();
    // Testing a dictionary's entries, of a word each, costs as much as testing rows.
    plan_->add_cost(costs::open_group + columns_.dictionary_bytes() / 8 * costs::scan_row);
    if (rows_->empty() && plan_->request().counts_pruning) {
      plan_->table().stats().row_groups_pruned.add(1);
    }
  }
  return *rows_;
}

Ranges GroupScan::prune() {
  const Table& table = plan_->table();
  const RowGroup& group = columns_.group();
  const ScanRequest& request = plan_->request();
  filters_.clear();
  for (size_t i = 0; i < request.filters.size(); ++i) {
    const ColumnFilter& filter = request.filters[i];
    if (const std::optional<Value> constant = table.constant(group, filter.column)) {
      if (!filter.predicate.matches(*constant)) return {};
      continue;
    }
    const ColumnSource& source = columns_.source(filter.column);
    const bool is_leaf = source.origin == ColumnSource::Origin::leaf;
    columns_.in_column(filter.column, [&] {
      columns_.chunks(filter.column);
      filters_.emplace_back(columns_, filter.column,
                            plan_->matcher(i, is_leaf ? &source.mapping : nullptr));
    });
  }
  if (filters_.empty()) columns_.verify_row_count();
  if (!filters_.empty() || plan_->wanted_count() != 0) {
    pinned_file_ = table.file_of(group).pin();
  }

  Ranges rows = within(group, request.rows);
  const auto narrow_by = [&](GroupFilter::Stage stage) {
    for (GroupFilter& filter : filters_) {
      if (!rows.empty() && table.settings().use_statistics) rows = filter.prune(stage, rows);
    }
  };
  narrow_by(GroupFilter::Stage::bloom_filter);
  narrow_by(GroupFilter::Stage::page_statistics);
  if (!request.includes_deleted_rows) rows = rows.subtract(within(group, table.deleted()));
  if (!rows.empty()) columns_.expect_only_rows_before(expected_end(rows));
  narrow_by(GroupFilter::Stage::dictionary);
  return rows;
}

// A small LIMIT is usually met early in the first group, even under a filter.
uint64_t GroupScan::expected_end(const Ranges& rows) const {
  constexpr uint64_t least_rows = 4096;
  const ScanRequest& request = plan_->request();
  const uint64_t end = rows.back().end;
  if (!request.limit || !columns_.group().rows.contains(request.rows[0].begin)) return end;
  return std::min(end, rows[0].begin + std::min(*request.limit, end) * 16 + least_rows);
}

std::unique_ptr<GroupReaders> GroupScan::take_readers(uint64_t row) {
  const std::lock_guard lock(mutex_);
  for (size_t i = idle_readers_.size(); i-- > 0;) {
    if (idle_readers_[i]->next_row > row) continue;
    std::unique_ptr<GroupReaders> readers = std::move(idle_readers_[i]);
    idle_readers_.erase(idle_readers_.begin() + static_cast<std::ptrdiff_t>(i));
    return readers;
  }
  auto readers = std::make_unique<GroupReaders>();
  for (GroupFilter& filter : filters_) {
    columns_.in_column(filter.column(),
                       [&] { readers->filters.push_back(std::make_unique<FilterReader>(filter)); });
  }
  return readers;
}

void GroupScan::give_back(std::unique_ptr<GroupReaders> readers) {
  const std::lock_guard lock(mutex_);
  idle_readers_.push_back(std::move(readers));
}

}  // namespace pq
