#include "reader/access/order/run_merge.h"

#include <algorithm>

#include "reader/access/spill/vector_bytes.h"

namespace pq {
namespace {

// Batches are about this large, as those of `SortedRows` are.
constexpr size_t merged_batch_bytes = 256 * kib;
constexpr size_t least_fan_in = 8;

}  // namespace

SortedRun write_run(BatchSource& rows, SpillFile& file, const Interrupt& interrupt) {
  SortedRun run;
  run.offsets.push_back(file.size());
  Buffer<char> bytes;
  for (Batch batch; rows.next(batch);) {
    interrupt.check();
    bytes.clear();
    run.columns.clear();
    batch.positions.flatten();
    write_vector(batch.positions, bytes);
    for (size_t column = 0; column < batch.columns.size(); ++column) {
      if (!batch.has(column)) continue;
      run.columns.push_back(column);
      batch.columns[column].flatten();
      write_vector(batch.columns[column], bytes);
    }
    file.append(view(bytes));
    run.offsets.push_back(file.size());
  }
  return run;
}

size_t RunMerge::most_runs(size_t memory) {
  return std::max(memory / (2 * merged_batch_bytes), least_fan_in);
}

RunMerge::RunMerge(std::shared_ptr<SpillFile> file, std::span<const SortedRun> runs,
                   const SortJob& job)
    : file_(std::move(file)),
      job_(job),
      reservation_(*job.resources.budget, runs.size() * merged_batch_bytes),
      columns_(runs[0].columns) {
  readers_.reserve(runs.size());
  for (const SortedRun& run : runs) {
    std::erase_if(columns_, [&](size_t column) {
      return !std::binary_search(run.columns.begin(), run.columns.end(), column);
    });
    readers_.push_back({.run = run});
    if (read_batch(readers_.back())) heap_.push_back(&readers_.back());
  }
  for (size_t index = heap_.size(); index-- > 0;) sift_down(index);
}

bool RunMerge::read_batch(Reader& reader) {
  const std::vector<uint64_t>& offsets = reader.run.offsets;
  const size_t index = reader.next_batch++;
  if (index + 1 == offsets.size()) return false;
  file_->read(offsets[index], offsets[index + 1] - offsets[index], bytes_);
  ByteCursor in(view(bytes_), "a temporary file");
  read_vector(in, reader.batch.positions);
  for (const size_t column : reader.run.columns) read_vector(in, reader.batch.column(column));
  reader.batch.rows = reader.batch.positions.size();
  reader.row = 0;
  reader.first_key = reader.batch.columns[job_.order[0].column].at(0);
  return true;
}

bool RunMerge::comes_before(const Reader& a, const Reader& b) const {
  const auto value = [](const Reader& reader, const SortKey& key) {
    const Batch& batch = reader.batch;
    return (key.column == SortKey::by_position ? batch.positions : batch.columns[key.column])
        .at(reader.row);
  };
  const SortKey* key = job_.order.data();
  int order = compare(a.first_key, b.first_key);
  // The last key is the position, which no two rows share.
  while (order == 0) {
    ++key;
    order = compare(value(a, *key), value(b, *key));
  }
  return (order < 0) != key->descending;
}

void RunMerge::sift_down(size_t index) {
  for (size_t child = 2 * index + 1; child < heap_.size(); child = 2 * index + 1) {
    if (child + 1 < heap_.size() && comes_before(*heap_[child + 1], *heap_[child])) ++child;
    if (!comes_before(*heap_[child], *heap_[index])) return;
    std::swap(heap_[index], heap_[child]);
    index = child;
  }
}

void RunMerge::advance() {
  Reader& top = *heap_[0];
  if (++top.row < top.batch.rows) {
    top.first_key = top.batch.columns[job_.order[0].column].at(top.row);
  } else if (!read_batch(top)) {
    top.batch = {};
    heap_[0] = heap_.back();
    heap_.pop_back();
  }
  sift_down(0);
}

void RunMerge::skip(uint64_t count) {
  constexpr uint64_t rows_between_interrupts = 64 * 1024;
  for (; count != 0 && !heap_.empty(); --count) {
    if (count % rows_between_interrupts == 0) job_.resources.interrupt.check();
    advance();
  }
}

bool RunMerge::next(Batch& batch) {
  batch.reset();
  batch.column(columns_.back());
  for (size_t bytes = 0; bytes < merged_batch_bytes && !heap_.empty(); ++batch.rows) {
    const Reader& top = *heap_[0];
    batch.positions.words.push_back(top.batch.positions.words[top.row]);
    bytes += sizeof(int64_t);
    for (const size_t column : columns_) {
      const Value value = top.batch.columns[column].at(top.row);
      batch.columns[column].append(value);
      bytes += sizeof(int64_t) + value.bytes.size();
    }
    advance();
  }
  return batch.rows != 0;
}

}  // namespace pq
