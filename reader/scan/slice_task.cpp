#include "reader/scan/slice_task.h"

#include <algorithm>

#include "reader/base/limits.h"
#include "reader/base/parallel.h"
#include "reader/scan/prefetch/scan_prefetch.h"

namespace pq {
namespace {

constexpr size_t window_rows = 4096;
// A batch ends early if its values turn out to be this large.
constexpr size_t max_batch_bytes = 4 * mib;
constexpr size_t append_growth = 16;
// Keeps a step short, so that interrupts and cancellation are noticed.
constexpr size_t max_step_rows = 64 * 1024;
constexpr uint64_t least_bytes_for_threads = 512 * 1024;

}  // namespace

void SliceTask::select_window(size_t width) {
  const uint64_t base = std::max(next_row_, rows_[next_range_].begin);
  const uint64_t end = base + width;
  const bool is_one_range = next_range_ + 1 == rows_.size() || rows_[next_range_ + 1].begin >= end;
  matched_ = {base, 0, is_one_range ? nullptr : offsets_.data()};
  while (has_unexamined_rows() && rows_[next_range_].begin < end) {
    const Range range = {std::max(base, rows_[next_range_].begin),
                         std::min(end, rows_[next_range_].end)};
    if (is_one_range) {
      matched_.count = range.size();
    } else {
      for (uint64_t row = range.begin; row < range.end; ++row) {
        offsets_[matched_.count++] = static_cast<uint32_t>(row - base);
      }
    }
    next_row_ = range.end;
    if (range.end < rows_[next_range_].end) break;
    ++next_range_;
  }
}

size_t SliceTask::examine_window() {
  auto& filters = readers_->filters;
  const bool is_free = filters.empty() && rows_.size() == 1;
  if (!is_free) offsets_.resize(window_rows);
  select_window(is_free ? slice_.size() : window_rows);
  if (filters.empty()) return 0;
  if (prefetch_) prefetch_->will_examine(group().rows.begin + matched_.base);
  const size_t examined = matched_.count;
  for (size_t i = 1; i < filters.size(); ++i) {
    if (filters[i]->rank() < filters[i - 1]->rank()) std::swap(filters[i], filters[i - 1]);
  }
  for (const auto& filter : filters) {
    const size_t kept = filter->narrow(matched_, offsets_.data());
    if (kept != matched_.count) matched_ = {matched_.base, kept, offsets_.data()};
    if (kept == 0) break;
  }
  return examined;
}

size_t SliceTask::rows_to_append(size_t most) const {
  size_t count = std::min({matched_.count, most, append_rows_});
  for (const GroupReaders::Column& column : readers_->columns) {
    if (count == 1 || !column.reader || column.failed) continue;
    count =
        std::min(count, matched_.count_before(column.reader->end_of_like_rows(matched_.row(0))));
  }
  return count;
}

size_t SliceTask::value_bytes(const Batch& batch, size_t column_count) const {
  size_t total = 0;
  for (size_t i = 0; i < column_count; ++i) {
    const size_t column = scan_->plan().wanted(i);
    if (batch.has(column)) total += batch.columns[column].used_bytes();
  }
  return total;
}

void SliceTask::append_positions(const Selection& rows, Batch& batch) const {
  const uint64_t group_start = scan_->columns().group().rows.begin;
  if (batch.rows == 0) batch.first_position = group_start + rows.row(0);
  Buffer<int64_t>& positions = batch.positions.words;
  const bool stays_consecutive = rows.is_dense() && positions.empty() &&
                                 batch.first_position + batch.rows == group_start + rows.base;
  if (!stays_consecutive) {
    for (size_t row = positions.size(); row < batch.rows; ++row) {
      positions.push_back(static_cast<int64_t>(batch.first_position + row));
    }
    const Selection local = rows;
    int64_t* added = positions.extend(local.count);
    for (size_t i = 0; i < local.count; ++i)
      added[i] = static_cast<int64_t>(group_start + local.row(i));
  }
  batch.rows += rows.count;
}

void SliceTask::append_columns(const Selection& rows, size_t column_count, Batch& batch) {
  ScanPlan& plan = scan_->plan();
  GroupColumns& columns = scan_->columns();
  const auto append = [&](size_t i) {
    GroupReaders::Column& state = readers_->columns[i];
    if (state.failed) return;
    const size_t column = plan.wanted(i);
    try {
      columns.in_column(column, [&] {
        if (!state.reader) state.reader = columns.open(column, plan.form_of(column));
        state.reader->read(rows, batch.column(column));
      });
    } catch (const Error& error) {
      if (plan.is_required(i) || is_from_outside(error)) throw;
      state.failed = true;
      batch.column(column).reset();
    }
  };
  // A seek's time goes to the first page and the dictionary of each column.
  if (column_count > 1 && plan.claim_first_batch() &&
      opening_bytes(column_count) >= least_bytes_for_threads) {
    batch.column(plan.table().columns().size() - 1);
    return parallel_for(column_count, plan.table().settings().threads, Interrupt(), append);
  }
  for (size_t i = 0; i < column_count; ++i) append(i);
}

// Roughly what must be decompressed to read one row.
uint64_t SliceTask::opening_bytes(size_t column_count) const {
  const Table& table = scan_->plan().table();
  const RowGroup& group = scan_->columns().group();
  uint64_t total = 0;
  for (size_t i = 0; i < column_count && total < least_bytes_for_threads; ++i) {
    const ColumnSource& source = table.source(group, scan_->plan().wanted(i));
    if (source.field == nullptr || source.field->leaf_count == 0) continue;
    const ColumnChunk chunk =
        table.file_of(group).footer().chunk(group.index, source.field->first_leaf);
    total += std::min(static_cast<uint64_t>(chunk.uncompressed_bytes), least_bytes_for_threads / 2);
  }
  return total;
}

bool SliceTask::step(Batch& batch) {
  ScanPlan& plan = scan_->plan();
  if (!readers_) {
    if (prefetch_) prefetch_->will_examine(group().rows.begin + slice_.begin);
    rows_ = scan_->rows().intersect(slice_);
    if (rows_.empty()) return false;
    readers_ = scan_->take_readers(rows_[0].begin);
  }
  const size_t column_count = plan.wanted_count();
  readers_->columns.resize(column_count);
  const size_t target = plan.batch_rows();
  size_t examined = 0;
  size_t rows_tried = 0;
  size_t bytes = 0;
  while (batch.rows < target && rows_tried < max_step_rows && bytes < max_batch_bytes) {
    if (matched_.count == 0) {
      if (!has_unexamined_rows()) break;
      const size_t count = examine_window();
      examined += count;
      rows_tried += window_rows;
      continue;
    }
    Selection rows = matched_;
    rows.count = rows_to_append(target - batch.rows);
    if (prefetch_) prefetch_->will_deliver(group().rows.begin + rows.row(0));
    append_columns(rows, column_count, batch);
    append_positions(rows, batch);
    matched_ = matched_.without_first(rows.count);
    const size_t before = std::exchange(bytes, value_bytes(batch, column_count));
    const size_t fitting = max_batch_bytes * rows.count / (bytes - std::min(before, bytes) + 1);
    append_rows_ = std::clamp<size_t>(fitting, 1, std::min(append_rows_, target) * append_growth);
  }
  plan.add_cost(examined * costs::scan_row);
  if (batch.rows != 0)
    plan.note_batch(batch.rows, batch.used_bytes() - batch.columns.size() * sizeof(Vector));
  if (matched_.count != 0 || has_unexamined_rows()) return true;
  readers_->next_row = next_row_;
  scan_->give_back(std::move(readers_));
  return false;
}

size_t SliceTask::held_bytes() const {
  size_t total = scan_->columns().dictionary_bytes();
  for (const auto& filter : readers_->filters) total += filter->held_bytes();
  for (const GroupReaders::Column& column : readers_->columns) {
    if (column.reader) total += column.reader->held_bytes();
  }
  return total;
}

}  // namespace pq
