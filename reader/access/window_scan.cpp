#include "reader/access/window_scan.h"

#include <algorithm>

#include "reader/scan/group_columns.h"

namespace pq {

void WindowScan::pass_over(Batch& batch) {
  batch.reset();
  const Range range = request_.rows[next_range_];
  batch.first_position = std::max(range.begin, next_position_);
  batch.rows = std::min<uint64_t>({rows_to_pass_, range.end - batch.first_position, 4096});
  next_position_ = batch.first_position + batch.rows;
  if (next_position_ == range.end) ++next_range_;
  const size_t group = table_->group_of(batch.first_position);
  if (group != std::exchange(group_, group)) GroupColumns(*table_, group).verify_row_count();

  rows_to_pass_ -= batch.rows;
  if (request_.limit) *request_.limit -= std::min<uint64_t>(*request_.limit, batch.rows);
}

void WindowScan::start_scan() {
  const uint64_t limit = std::exchange(request_.limit, std::nullopt).value_or(UINT64_MAX);
  ScanRequest window = request_;
  request_.rows = request_.rows.drop(limit);
  window.rows = window.rows.subtract(request_.rows);
  scan_.emplace(table_, std::move(window), interrupt_);
}

bool WindowScan::next(Batch& batch) {
  if (rows_to_pass_ != 0 && next_range_ < request_.rows.size()) {
    pass_over(batch);
    return true;
  }
  if (!scan_) request_.rows = request_.rows.intersect(Range{next_position_, UINT64_MAX});
  rows_to_pass_ = 0;
  while (!scan_ || !scan_->next(batch)) {
    if (request_.rows.empty()) return false;
    start_scan();
  }
  return true;
}

void WindowScan::want(size_t column) {
  rows_to_pass_ = 0;
  std::vector<size_t>& columns = request_.columns;
  if (std::find(columns.begin(), columns.end(), column) == columns.end()) columns.push_back(column);
  if (scan_) scan_->want(column);
}

}  // namespace pq
