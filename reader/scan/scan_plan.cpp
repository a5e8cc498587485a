#include "reader/scan/scan_plan.h"

#include <algorithm>

#include "reader/base/limits.h"

namespace pq {
namespace {

constexpr size_t first_batch_rows = 32;
constexpr size_t max_batch_rows = 8192;
constexpr size_t batch_bytes = 512 * kib;
constexpr size_t least_bytes_per_column = 2 * kib;

}  // namespace

ScanPlan::ScanPlan(std::shared_ptr<const Table> table, ScanRequest request)
    : table_(std::move(table)),
      request_(std::move(request)),
      matchers_(request_.filters.size()),
      wanted_(table_->columns().size()),
      is_wanted_(table_->columns().size()),
      batch_rows_(std::clamp<uint64_t>(request_.limit.value_or(0), first_batch_rows,
                                       4 * first_batch_rows)) {
  std::vector<size_t>& required = request_.required_columns;
  std::sort(required.begin(), required.end());
  required.erase(std::unique(required.begin(), required.end()), required.end());
  for (const size_t column : required) want(column);
  for (const size_t column : request_.columns) want(column);
}

const Matcher& ScanPlan::matcher(size_t filter, const Mapping* mapping) {
  const std::lock_guard lock(mutex_);
  for (const Matcher& compiled : matchers_[filter]) {
    const Mapping* other = compiled.mapping();
    if (other == mapping || (other != nullptr && mapping != nullptr && *other == *mapping)) {
      return compiled;
    }
  }
  return matchers_[filter].emplace_back(request_.filters[filter].predicate, mapping);
}

void ScanPlan::want(size_t column) {
  if (is_wanted_[column]) return;
  is_wanted_[column] = true;
  const size_t count = wanted_count();
  wanted_[count] = column;
  wanted_count_.store(count + 1, std::memory_order_release);
}

ValueForm ScanPlan::form_of(size_t column) const {
  const std::vector<size_t>& stored = request_.stored_columns;
  return std::find(stored.begin(), stored.end(), column) != stored.end() ? ValueForm::stored
                                                                         : ValueForm::sql;
}

void ScanPlan::note_batch(size_t rows, size_t bytes) {
  const size_t target = std::max(batch_bytes, wanted_count() * least_bytes_per_column);
  const size_t fitting = target * rows / std::max<size_t>(bytes, 1);
  batch_rows_.store(std::clamp<size_t>(fitting, 1, std::min(batch_rows() * 8, max_batch_rows)),
                    std::memory_order_relaxed);
}

}  // namespace pq
