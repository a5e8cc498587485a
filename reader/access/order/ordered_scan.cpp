#include "reader/access/order/ordered_scan.h"

#include <algorithm>
#include <numeric>

#include "reader/access/estimates.h"
#include "reader/access/order/top_rows.h"
#include "reader/base/limits.h"
#include "reader/scan/scan.h"

namespace pq {
namespace {

constexpr uint64_t default_first_round_rows = 16;
constexpr size_t max_round_rows = 1U << 30;
// However small the budget, a round must be worth a pass over the table.
constexpr size_t least_round_bytes = 256 * kib;
constexpr size_t backward_round_bytes = 32 * mib;

class FunctionTask final : public Task {
 public:
  explicit FunctionTask(std::function<void(Batch&)> fill) : fill_(std::move(fill)) {}

  bool step(Batch& batch) override {
    fill_(batch);
    return false;
  }

 private:
  std::function<void(Batch&)> fill_;
};

class SingleBatch final : public BatchSource {
 public:
  explicit SingleBatch(Vector positions) : positions_(std::move(positions)) {}

  bool next(Batch& batch) override {
    batch.reset();
    batch.rows = positions_.size();
    std::swap(batch.positions, positions_);
    return batch.rows != 0;
  }

 private:
  Vector positions_;
};

std::vector<size_t> key_columns(std::span<const SortKey> order) {
  std::vector<size_t> columns;
  for (const SortKey& key : order) {
    if (key.column != SortKey::by_position) columns.push_back(key.column);
  }
  return columns;
}

}  // namespace

OrderedScan::OrderedScan(std::shared_ptr<const Table> table, Query query, MemoryBudget& budget,
                         BlockCache& cache, const Interrupt& interrupt)
    : table_(std::move(table)),
      query_(std::move(query)),
      budget_(budget),
      cache_(cache),
      interrupt_(interrupt),
      reservation_(budget, 0),
      round_rows_(query_.reads_every_row
                      ? max_round_rows
                      : std::clamp<uint64_t>(query_.limit.value_or(default_first_round_rows), 1,
                                             max_round_rows)),
      may_tally_(suits_tally(*table_, query_)) {
  if (query_.order.back().column != SortKey::by_position) query_.order.emplace_back();
}

bool OrderedScan::next_of_round(Batch& batch) {
  if (tally_) return tally_->next(batch);
  return output_ && output_->next(batch);
}

bool OrderedScan::next(Batch& batch) {
  while (!next_of_round(batch)) {
    tally_.reset();
    output_.reset();
    batch.reset();
    reservation_.resize(0);
    if (is_last_round_) return false;
    interrupt_.check();
    start_round();
  }
  batch_start_ = std::exchange(delivered_, delivered_ + batch.rows);
  return true;
}

void OrderedScan::find_positions(size_t row) {
  delivered_ = batch_start_ + row;
  tally_.reset();
  is_last_round_ = false;
}

size_t OrderedScan::round_room() const { return std::max(budget_.available(), least_round_bytes); }

void OrderedScan::start_round() {
  if (query_.order[0].column == SortKey::by_position) return start_backward_round();
  const size_t room = round_room();
  if (!rows_that_fit_ && round_rows_ > query_.rows.count() / 32) {
    if (std::exchange(may_tally_, false) && start_tally()) return;
    if (start_final_round()) return;
  }
  if (!rows_that_fit_ && round_rows_ > 4096) {
    round_rows_ = std::min<uint64_t>(
        round_rows_, std::max<size_t>(room / 2 / sorted_row_bytes(*table_, query_), 1));
  }
  start_top_round(rows_that_fit_.value_or(round_rows_));
  round_rows_ = std::min<uint64_t>(round_rows_ * 256, max_round_rows);
}

void OrderedScan::start_backward_round() {
  const size_t room = std::min(round_room(), backward_round_bytes);
  const uint64_t most = std::max<size_t>(room / sorted_row_bytes(*table_, query_), 1);
  // A filter may need many rows to yield one.
  round_rows_ = std::min(std::max<uint64_t>(round_rows_, query_.filters.empty() ? 1 : 4096), most);
  const uint64_t left = query_.rows.count();
  Ranges rows = query_.rows.drop(left - std::min(left, round_rows_));
  query_.rows = query_.rows.subtract(rows);
  is_last_round_ = query_.rows.empty();
  round_rows_ *= 16;
  const std::shared_ptr<Round> round = load(std::move(rows), true, false, SIZE_MAX);
  round->order.resize(round->store.size());
  std::iota(round->order.begin(), round->order.end(), 0);
  std::reverse(round->order.begin(), round->order.end());
  deliver(round, delivered_);
}

bool OrderedScan::start_tally() {
  KeyTally tally(std::span(query_.order).first(query_.order.size() - 1), round_room());
  Scan scan(table_,
            {.rows = query_.rows,
             .filters = query_.filters,
             .required_columns = key_columns(query_.order),
             .counts_pruning = !std::exchange(has_counted_pruning_, true),
             .effort = query_.effort},
            interrupt_);
  for (Batch batch; scan.next(batch);) {
    interrupt_.check();
    if (!tally.add(batch)) {
      reservation_.resize(0);
      return false;
    }
    reservation_.resize(tally.bytes());
    cache_.trim();
  }
  tally.sort(delivered_, interrupt_);
  tally_ = std::move(tally);
  is_last_round_ = true;
  return true;
}

bool OrderedScan::start_final_round() {
  const std::shared_ptr<Round> round = load(query_.rows, true, true, round_room());
  if (!round) return false;
  // Rows were loaded in order of position, so that key need not be sorted on.
  const size_t keys = query_.order.size() - (query_.order.back().descending ? 0 : 1);
  round->order = sort_rows(round->store, std::span(query_.order).first(keys), interrupt_);
  is_last_round_ = true;
  deliver(round, 0);
  return true;
}

void OrderedScan::start_top_round(size_t count) {
  Ranges rows = find_top_rows(table_, query_, count, last_top_row_, interrupt_);
  has_counted_pruning_ = true;
  const std::shared_ptr<Round> round = load(std::move(rows), false, count > 256, SIZE_MAX);
  round->order = sort_rows(round->store, query_.order, interrupt_);
  is_last_round_ = round->order.size() < count;
  if (!is_last_round_) last_top_row_ = place_of(round->store, round->order.back(), query_.order);
  deliver(round, std::exchange(top_rows_, top_rows_ + round->order.size()));
}

std::shared_ptr<OrderedScan::Round> OrderedScan::load(Ranges rows, bool applies_filters,
                                                      bool is_large, size_t max_bytes) {
  ScanRequest request = {.rows = std::move(rows),
                         .required_columns = key_columns(query_.order),
                         .columns = query_.columns,
                         .effort = query_.effort};
  request.counts_pruning = max_bytes != SIZE_MAX && !std::exchange(has_counted_pruning_, true);
  if (applies_filters) request.filters = query_.filters;
  // Fetching a column later would jump about the whole table.
  if (is_large) {
    request.columns.insert(request.columns.end(), query_.possible_columns.begin(),
                           query_.possible_columns.end());
  }
  std::vector<size_t> columns = request.columns;
  columns.insert(columns.end(), request.required_columns.begin(), request.required_columns.end());
  auto round = std::make_shared<Round>(Round{RowStore(columns), {}});
  RowStore& store = round->store;
  store.reserve(std::min<uint64_t>({request.rows.count(), max_round_rows,
                                    max_bytes / (sort_bytes_per_row + 8 + 4 * columns.size())}));
  Scan scan(table_, std::move(request), interrupt_);
  Batch batch;
  while (scan.next(batch)) {
    interrupt_.check();
    store.append(batch);
    const size_t bytes = store.used_bytes() + store.size() * sort_bytes_per_row;
    if (bytes > max_bytes || store.size() > max_round_rows) {
      // Finding a round's rows holds up to twice as many keys.
      rows_that_fit_ = std::max<size_t>(store.size() / 2, 1);
      reservation_.resize(0);
      return nullptr;
    }
    reservation_.resize(bytes);
    cache_.trim();
  }
  return round;
}

void OrderedScan::deliver(const std::shared_ptr<Round>& round, uint64_t first) {
  const size_t total = round->order.size();
  const size_t row_bytes = round->store.used_bytes() / std::max<size_t>(total, 1) + 1;
  const size_t batch_rows = std::clamp<size_t>(256 * kib / row_bytes, 1, 8192);
  const auto next_task =
      [round, batch_rows,
       next = std::min<size_t>(delivered_ - first, total)]() mutable -> std::unique_ptr<Task> {
    const std::span<const uint32_t> rows =
        std::span<const uint32_t>(round->order)
            .subspan(next, std::min(batch_rows, round->order.size() - next));
    if (rows.empty()) return nullptr;
    next += rows.size();
    return std::make_unique<FunctionTask>(
        [round, rows](Batch& batch) { round->store.gather(rows, batch); });
  };
  output_.emplace(next_task, total > 64 * 1024 ? table_->settings().threads : Threads(),
                  interrupt_);
}

std::unique_ptr<BatchSource> sort_probe(BatchSource& probe, std::span<const SortKey> order,
                                        BlockCache& cache, const Interrupt& interrupt) {
  std::vector<size_t> columns = key_columns(order);
  RowStore store(columns);
  Batch batch;
  std::string scratch;
  while (probe.next(batch)) {
    for (const size_t column : columns) {
      Vector& values = batch.column(column);
      for (size_t row = values.size(); row < batch.rows; ++row) {
        values.append(cache.value(column, batch.position(row), scratch));
      }
    }
    store.append(batch);
    if (store.size() > 1024) interrupt.check();
  }
  Vector positions;
  if (store.size() != 0) store.positions().gather(sort_rows(store, order, interrupt), positions);
  return std::make_unique<SingleBatch>(std::move(positions));
}

}  // namespace pq
