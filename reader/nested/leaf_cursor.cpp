#include "reader/nested/leaf_cursor.h"

namespace pq {
namespace {

constexpr size_t stretch = 1024;

}  // namespace

void LeafCursor::ends_early() { corrupt("a nested column has fewer values than its rows need"); }

bool LeafCursor::open_next_page() {
  const std::optional<PageEntry> entry = chunk_.page(next_page_);
  if (!entry) return false;
  page_.open(*entry);
  ++next_page_;
  undecoded_ = page_.size();
  return true;
}

bool LeafCursor::refill() {
  while (undecoded_ == 0) {
    if (!open_next_page()) return false;
  }
  const size_t count = std::min(undecoded_, stretch);
  repetitions_.resize(count);
  definitions_.resize(count);
  page_.repetition_levels().read(count, repetitions_.data());
  page_.definition_levels().read(count, definitions_.data());
  const uint32_t max_repetition = leaf().repetition_level;
  const uint32_t max_definition = leaf().definition_level;
  uint32_t values = 0;
  uint32_t overflow = 0;
  for (size_t i = 0; i < count; ++i) {
    values += static_cast<uint32_t>(definitions_[i] == max_definition);
    overflow |= static_cast<uint32_t>(definitions_[i] > max_definition) |
                static_cast<uint32_t>(repetitions_[i] > max_repetition);
  }
  if (overflow != 0) corrupt("a level exceeds the schema's");
  page_.read(values, values_);
  dictionary_size_ = values_.dictionary ? values_.dictionary->size() : SIZE_MAX;
  undecoded_ -= count;
  size_ = count;
  position_ = 0;
  value_position_ = 0;
  return true;
}

// Only a directory that counts rows promises that pages start at the start of a row.
void LeafCursor::jump_towards(uint64_t row) {
  if (!chunk_.counts_rows()) return;
  const PageEntry entry = chunk_.page_of_row(row);
  if (entry.index < next_page_) return;
  next_page_ = entry.index;
  undecoded_ = size_ = position_ = 0;
  row_ = entry.span.begin;
}

void LeafCursor::skip_rows(uint64_t count) {
  const uint32_t present = leaf().definition_level;
  while (position_ < size_ || refill()) {
    for (; position_ < size_; ++position_) {
      if (repetitions_[position_] == 0 && count-- == 0) return;
      value_position_ += static_cast<size_t>(definitions_[position_] == present);
    }
  }
  ends_early();
}

void LeafCursor::seek_further(uint64_t row) {
  if (row != row_) jump_towards(row);
  if (repetition() != 0) corrupt("the leaves of a nested column disagree on where a row starts");
  if (row != row_) skip_rows(row - row_);
  row_ = row;
}

void LeafCursor::check_end() const {
  if (!at_page_end() || chunk_.page(next_page_)) {
    corrupt("a nested column has more values than its rows need");
  }
}

}  // namespace pq
