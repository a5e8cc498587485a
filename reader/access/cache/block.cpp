#include "reader/access/cache/block.h"

#include <array>

namespace pq {
namespace {

// The first index of `range` for which `holds`, which must stay true once it is.
template <class Test>
uint64_t first_where(Range range, const Test& holds) {
  while (range.begin < range.end) {
    const uint64_t middle = range.begin + range.size() / 2;
    if (holds(middle)) {
      range.end = middle;
    } else {
      range.begin = middle + 1;
    }
  }
  return range.begin;
}

template <class ValueAt>
Range bisect(const Interval& interval, Range rows, const ValueAt& value_at) {
  const uint64_t first =
      first_where(rows, [&](uint64_t position) { return !interval.is_after(value_at(position)); });
  const auto is_past = [&](uint64_t position) { return interval.is_before(value_at(position)); };
  // Matches are usually few, so the end is sought in growing strides from their start.
  Range last_stride = {first, first};
  for (uint64_t stride = 1; last_stride.end < rows.end && !is_past(last_stride.end); stride *= 2) {
    last_stride = {last_stride.end + 1, std::min(rows.end, last_stride.end + stride)};
  }
  return {first, first_where(last_stride, is_past)};
}

template <class WordAt>
bool words_ascend(Range range, const WordAt& word_at) {
  uint64_t descents = 0;
  for (uint64_t row = range.begin + 1; row < range.end; ++row) {
    descents += static_cast<uint64_t>(word_at(row) < word_at(row - 1));
  }
  return descents == 0;
}

}  // namespace

bool Block::is_sorted() {
  if (!is_sorted_) {
    not_null_ = {0, rows_.size()};
    while (not_null_.size() != 0 && values_.at(not_null_.begin).is_null()) ++not_null_.begin;
    while (not_null_.size() != 0 && values_.at(not_null_.end - 1).is_null()) --not_null_.end;
    is_sorted_ = not_null_.size() == 0 || ascends();
  }
  return *is_sorted_;
}

bool Block::ascends() const {
  const Value first = values_.at(not_null_.begin);
  if (mapping_ != nullptr && first.kind == Kind::integer) {
    if (!mapping_->keeps_order(first, values_.at(not_null_.end - 1))) return false;
    if (values_.dictionary && !values_.has_null_codes) {
      const int64_t* entries = values_.dictionary->words.data();
      return words_ascend(not_null_, [&](uint64_t row) { return entries[values_.codes[row]]; });
    }
    if (!values_.dictionary && values_.kinds.empty()) {
      return words_ascend(not_null_, [&](uint64_t row) { return values_.words[row]; });
    }
  }
  // Integers that keep their order need no converting.
  const bool converts = first.kind != Kind::integer;
  std::array<std::string, 2> scratch;
  Value previous;
  for (uint64_t row = not_null_.begin; row < not_null_.end; ++row) {
    const Value value = converts ? at(rows_.begin + row, scratch[row % 2]) : values_.at(row);
    if (compare(previous, value) > 0) return false;
    previous = value;
  }
  return true;
}

Range Block::find(const Interval& interval) const {
  const Range rows = {rows_.begin + not_null_.begin, rows_.begin + not_null_.end};
  if (values_.kind == Kind::integer && mapping_ != nullptr && mapping_->is_identity()) {
    const int64_t* words = (values_.dictionary ? *values_.dictionary : values_).words.data();
    const uint32_t* codes = values_.dictionary ? values_.codes.data() : nullptr;
    return bisect(interval, rows, [=, start = rows_.begin](uint64_t position) {
      return Value::integer(words[codes != nullptr ? codes[position - start] : position - start]);
    });
  }
  std::string scratch;
  return bisect(interval, rows, [&](uint64_t position) { return at(position, scratch); });
}

}  // namespace pq
