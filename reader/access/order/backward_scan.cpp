#include "reader/access/order/backward_scan.h"

#include "reader/access/estimates.h"

namespace pq {
namespace {

constexpr uint64_t default_first_rows = 16;
// A filter may need many rows to yield one.
constexpr uint64_t least_filtered_rows = 4096;
constexpr uint64_t growth = 16;
constexpr size_t max_stretch_bytes = 32 * mib;

uint64_t most_rows(const SortJob& job) {
  Query query;
  query.columns = job.request.columns;
  const size_t bytes = std::min(job.memory(), max_stretch_bytes);
  return std::max<size_t>(bytes / sorted_row_bytes(*job.table, query), 1);
}

}  // namespace

BackwardScan::BackwardScan(SortJob job)
    : job_(std::move(job)),
      stretch_rows_(std::max(job_.request.limit.value_or(default_first_rows),
                             job_.request.filters.empty() ? 1 : least_filtered_rows)),
      max_stretch_rows_(most_rows(job_)) {
  job_.request.counts_pruning = false;  // A row group may come in several stretches.
}

void BackwardScan::load_stretch() {
  const uint64_t count = std::min(stretch_rows_, max_stretch_rows_);
  stretch_rows_ = count * growth;
  ScanRequest request = job_.next_request();
  const uint64_t left = request.rows.count();
  request.rows = request.rows.drop(left - std::min(left, count));
  job_.request.rows = job_.request.rows.subtract(request.rows);
  stretch_ = SortedRows::load(job_, std::move(request));
  stretch_->reverse();
}

bool BackwardScan::next(Batch& batch) {
  while (!stretch_ || !stretch_->next(batch)) {
    batch.reset();
    stretch_.reset();
    if (job_.request.rows.empty()) return false;
    job_.resources.interrupt.check();
    load_stretch();
  }
  return true;
}

}  // namespace pq
