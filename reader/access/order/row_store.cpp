#include "reader/access/order/row_store.h"

#include <algorithm>
#include <numeric>

#include "reader/io/system.h"

namespace pq {

void StoredColumn::append_own_codes(size_t count) {
  uint32_t* codes = codes_.extend(count);
  std::iota(codes, codes + count, static_cast<uint32_t>(entries_->size() - count));
}

void StoredColumn::append(const Vector& values) {
  const size_t count = values.size();
  // Copying a large dictionary for the sake of a few rows would lose.
  const bool keeps_codes =
      values.dictionary && (values.dictionary == last_dictionary_ ||
                            values.dictionary->size() <= std::max<size_t>(count * 4, 64));
  if (!keeps_codes) {
    if (!has_codes_) reserve_large(entries_->words, expected_rows_);
    if (values.dictionary) {
      entries_->gather(*values.dictionary, values.codes, values.has_null_codes);
    } else {
      entries_->append(values);
    }
    if (has_codes_) append_own_codes(count);
    return;
  }
  if (!has_codes_) {
    reserve_large(codes_, expected_rows_);
    append_own_codes(entries_->size());
    has_codes_ = true;
  }
  if (values.dictionary != last_dictionary_) {
    last_dictionary_ = values.dictionary;
    last_dictionary_start_ = static_cast<uint32_t>(entries_->size());
    entries_->append(*values.dictionary);
  }
  const uint32_t start = last_dictionary_start_;
  const uint32_t* from = values.codes.data();
  uint32_t* codes = codes_.extend(count);
  for (size_t row = 0; row < count; ++row) codes[row] = start + from[row];
}

void StoredColumn::refer(std::span<const uint32_t> rows, Vector& out) const {
  out.reset(entries_->kind);
  out.dictionary = entries_;
  out.has_null_codes = true;
  uint32_t* codes = out.codes.extend(rows.size());
  if (has_codes_) {
    const uint32_t* from = codes_.data();
    for (const uint32_t row : rows) *codes++ = from[row];
  } else {
    std::copy(rows.begin(), rows.end(), codes);
  }
}

void StoredColumn::gather(std::span<const uint32_t> rows, Vector& out) const {
  if (has_codes_) {
    refer(rows, out);
    // The cache misses of many entries are better taken here than by the consumer.
    if (entries_->size() > 4096) out.flatten();
  } else {
    out.reset();
    out.gather(*entries_, rows);
  }
}

RowStore::RowStore(std::vector<size_t> columns) {
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  for (const size_t index : columns) columns_.push_back({index, {}});
}

void RowStore::reserve(size_t rows) {
  positions_.reserve(rows);
  for (Column& column : columns_) column.values.reserve(rows);
}

void RowStore::append(const Batch& batch) {
  std::erase_if(columns_, [&](const Column& column) { return !batch.has(column.index); });
  for (Column& column : columns_) column.values.append(batch.columns[column.index]);
  const bool is_listed = batch.positions.size() != 0;
  if (is_listed || batch.first_position != consecutive_.end) positions();
  if (is_listed) return positions_.append(batch.positions);
  consecutive_ = {batch.first_position - consecutive_.size(), batch.first_position + batch.rows};
}

const StoredColumn& RowStore::positions() const {
  for (Vector part; consecutive_.size() != 0; consecutive_.begin += part.size()) {
    part.reset(Kind::integer);
    part.words.resize(std::min<uint64_t>(consecutive_.size(), 8192));
    std::iota(part.words.begin(), part.words.end(), static_cast<int64_t>(consecutive_.begin));
    positions_.append(part);
  }
  return positions_;
}

void RowStore::append(const Batch& batch, std::span<const uint32_t> rows) {
  for (Column& column : columns_) {
    scratch_.reset();
    for (const uint32_t row : rows) scratch_.append(batch.columns[column.index].at(row));
    column.values.append(scratch_);
  }
  scratch_.reset(Kind::integer);
  for (const uint32_t row : rows)
    scratch_.words.push_back(static_cast<int64_t>(batch.position(row)));
  positions();
  positions_.append(scratch_);
}

const StoredColumn& RowStore::column(size_t table_column) const {
  return std::partition_point(columns_.begin(), columns_.end(),
                              [&](const Column& c) { return c.index < table_column; })
      ->values;
}

void RowStore::gather(std::span<const uint32_t> rows, Batch& batch) const {
  batch.rows = rows.size();
  if (consecutive_.size() == 0) {
    positions_.refer(rows, batch.positions);
  } else {
    batch.positions.reset(Kind::integer);
    int64_t* out = batch.positions.words.extend(rows.size());
    const size_t listed = positions_.size();
    const uint64_t shift = consecutive_.begin - listed;
    for (const uint32_t row : rows)
      *out++ = row < listed ? positions_.at(row).word : static_cast<int64_t>(row + shift);
  }
  for (const Column& column : columns_) column.values.gather(rows, batch.column(column.index));
}

size_t RowStore::used_bytes() const {
  size_t total = size() * sizeof(uint64_t);
  for (const Column& column : columns_) total += column.values.used_bytes();
  return total;
}

}  // namespace pq
