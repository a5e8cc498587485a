#include "reader/access/order/key_tally.h"

#include <algorithm>
#include <numeric>

#include "reader/access/order/row_sort.h"

namespace pq {
namespace {

constexpr size_t batch_rows = 4096;

}  // namespace

KeyTally::KeyTally(std::span<const SortKey> order, size_t max_bytes)
    : order_(order.begin(), order.end()), max_bytes_(max_bytes) {
  for (const SortKey& key : order) {
    const auto is_same = [&](const Column& column) { return column.index == key.column; };
    if (std::none_of(columns_.begin(), columns_.end(), is_same)) {
      columns_.emplace_back().index = key.column;
    }
  }
}

bool KeyTally::add(const Batch& batch) {
  const size_t rows = batch.rows;
  if (!columns_[0].values.number(batch.columns[columns_[0].index], row_keys_)) return false;
  for (Column& column : std::span(columns_).subspan(1)) {
    if (!column.values.number(batch.columns[column.index], row_values_)) return false;
    row_pairs_.reset(Kind::integer);
    int64_t* pairs = row_pairs_.words.extend(rows);
    for (size_t row = 0; row < rows; ++row) {
      pairs[row] = int64_t{row_keys_[row]} << 32 | row_values_[row];
    }
    if (!column.pairs.number(row_pairs_, row_keys_)) return false;
  }
  const Column& last = columns_.back();
  counts_.resize((columns_.size() == 1 ? last.values : last.pairs).distinct().size(), 0);
  uint64_t* counts = counts_.data();
  for (const uint32_t key : row_keys_) ++counts[key];
  return counts_.size() <= max_keys && bytes() <= max_bytes_;
}

void KeyTally::spell_out_keys() {
  Buffer<uint32_t>& earlier = columns_[0].value_of_key;
  earlier.resize(counts_.size());
  std::iota(earlier.begin(), earlier.end(), 0);
  for (size_t i = columns_.size(); i-- > 1;) {
    for (uint32_t& key : earlier) {
      const int64_t pair = columns_[i].pairs.distinct().words[key];
      columns_[i].value_of_key.push_back(static_cast<uint32_t>(pair));
      key = static_cast<uint32_t>(pair >> 32);
    }
  }
}

void KeyTally::sort(uint64_t skipped, const Interrupt& interrupt) {
  if (counts_.empty()) return;
  spell_out_keys();
  Batch keys;
  keys.rows = counts_.size();
  std::vector<size_t> indexes;
  for (Column& column : columns_) {
    indexes.push_back(column.index);
    column.dictionary = column.values.take_dictionary();
    column.pairs = {};
    keys.column(column.index).gather(*column.dictionary, column.value_of_key);
  }
  RowStore store(std::move(indexes));
  store.append(keys);
  sorted_keys_ = sort_rows(store, order_, interrupt);
  for (; next_key_ < sorted_keys_.size(); ++next_key_) {
    uint64_t& count = counts_[sorted_keys_[next_key_]];
    if (skipped < count) {
      count -= skipped;
      break;
    }
    skipped -= count;
  }
}

bool KeyTally::next(Batch& batch) {
  if (next_key_ == sorted_keys_.size()) return false;
  batch.reset();
  batch.lacks_positions = true;
  for (const Column& column : columns_) {
    Vector& values = batch.column(column.index);
    values.kind = column.dictionary->kind;
    values.dictionary = column.dictionary;
  }
  while (batch.rows < batch_rows && next_key_ < sorted_keys_.size()) {
    const uint32_t key = sorted_keys_[next_key_];
    const size_t rows = std::min<uint64_t>(counts_[key], batch_rows - batch.rows);
    batch.rows += rows;
    for (const Column& column : columns_) {
      batch.columns[column.index].codes.resize(batch.rows, column.value_of_key[key]);
    }
    counts_[key] -= rows;
    if (counts_[key] == 0) ++next_key_;
  }
  return true;
}

// Includes what sorting the keys will take.
size_t KeyTally::bytes() const {
  size_t total = counts_.size() * (sizeof(uint64_t) + sort_bytes_per_row + 20 * columns_.size());
  for (const Column& column : columns_) total += column.values.bytes() + column.pairs.bytes();
  return total;
}

}  // namespace pq
