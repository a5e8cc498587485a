#include "reader/access/order/sorted_rows.h"

#include <algorithm>
#include <numeric>

#include "reader/scan/scan.h"

namespace pq {
namespace {

constexpr size_t batch_bytes = 256 * kib;
constexpr size_t max_batch_rows = 8192;
constexpr size_t least_rows_for_threads = 64 * 1024;
// A position, and a code for a column.
constexpr size_t least_stored_bytes_per_row = 12;

class GatherTask final : public Task {
 public:
  GatherTask(const RowStore& store, std::span<const uint32_t> rows) : store_(store), rows_(rows) {}

  bool step(Batch& batch) override {
    store_.gather(rows_, batch);
    return false;
  }

 private:
  const RowStore& store_;
  std::span<const uint32_t> rows_;
};

std::vector<size_t> columns_of(const ScanRequest& request) {
  std::vector<size_t> columns = request.columns;
  columns.insert(columns.end(), request.required_columns.begin(), request.required_columns.end());
  return columns;
}

}  // namespace

SortedRows::SortedRows(const SortJob& job, const ScanRequest& request)
    : job_(job), reservation_(*job.resources.budget), store_(columns_of(request)) {
  const size_t row_bytes =
      sort_bytes_per_row + least_stored_bytes_per_row + 4 * request.columns.size();
  store_.reserve(
      std::min<uint64_t>({request.rows.count(), max_sorted_rows, job.memory() / row_bytes}));
}

std::unique_ptr<SortedRows> SortedRows::load(const SortJob& job, ScanRequest request) {
  auto rows = std::make_unique<SortedRows>(job, request);
  Scan scan(job.table, std::move(request), job.resources.interrupt);
  for (Batch batch; scan.next(batch);) rows->append(batch);
  return rows;
}

void SortedRows::append(const Batch& batch) {
  job_.resources.interrupt.check();
  store_.append(batch);
  reservation_.resize(bytes());
}

void SortedRows::sort(std::span<const SortKey> keys) {
  // Rows were loaded in order of position, so that key need not be sorted on.
  if (keys.back().column == SortKey::by_position && !keys.back().descending) {
    keys = keys.first(keys.size() - 1);
  }
  order_ = sort_rows(store_, keys, job_.resources.interrupt);
}

void SortedRows::reverse() {
  order_.resize(store_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::reverse(order_.begin(), order_.end());
}

std::unique_ptr<Task> SortedRows::next_task(size_t batch_rows) {
  const std::span<const uint32_t> rows =
      order().subspan(next_, std::min(batch_rows, order_.size() - next_));
  next_ += rows.size();
  return rows.empty() ? nullptr : std::make_unique<GatherTask>(store_, rows);
}

bool SortedRows::next(Batch& batch) {
  if (!output_) {
    const size_t row_bytes = store_.used_bytes() / std::max<size_t>(order_.size(), 1) + 1;
    const size_t batch_rows = std::clamp<size_t>(batch_bytes / row_bytes, 1, max_batch_rows);
    output_.emplace(
        [this, batch_rows] { return next_task(batch_rows); },
        order_.size() > least_rows_for_threads ? job_.table->settings().threads : Threads(),
        job_.resources.interrupt);
  }
  return output_->next(batch);
}

}  // namespace pq
