#include "reader/access/cache/block.h"

#include <algorithm>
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

// The same, by strides that grow from `guess`, which is faster the better that is.
template <class Test>
uint64_t first_where_near(uint64_t guess, Range range, const Test& holds) {
  for (uint64_t stride = 1; range.contains(guess); stride *= 2) {
    if (holds(guess)) {
      range.end = guess;
      guess -= stride;
    } else {
      range.begin = guess + 1;
      guess += stride;
    }
  }
  return first_where(range, holds);
}

}  // namespace

void Block::prepare_to_keep() {
  if (values_.kind == Kind::integer && values_.dictionary && !values_.has_null_codes) {
    const int64_t* entries = values_.dictionary->words.data();
    words_ascend_ = std::is_sorted(values_.codes.begin(), values_.codes.end(),
                                   [=](uint32_t a, uint32_t b) { return entries[a] < entries[b]; });
  } else if (values_.kind == Kind::integer && !values_.dictionary && values_.kinds.empty()) {
    words_ascend_ = std::is_sorted(values_.words.begin(), values_.words.end());
  }
  if (values_.dictionary) {
    narrowed_ = NarrowIntegers(values_.codes, values_.dictionary->size() - 1);
  } else if (values_.kind == Kind::integer) {
    narrowed_ = NarrowIntegers(values_.words);
  }
  if (narrowed_.empty()) return;
  values_.words = {};
  values_.codes = {};
}

Vector Block::stored_values(Range positions) const {
  const size_t first = positions.begin - rows_.begin;
  const size_t count = positions.size();
  const Vector& flat = values_.dictionary ? *values_.dictionary : values_;
  Vector part;
  part.kind = flat.kind;
  if (values_.dictionary && flat.size() <= count) {
    part.dictionary = values_.dictionary;
    part.has_null_codes = values_.has_null_codes;
    part.codes.resize(count);
    for (size_t i = 0; i < count; ++i) part.codes[i] = static_cast<uint32_t>(code_at(first + i));
    return part;
  }
  part.borrowed = flat.base();
  part.words.resize(count);
  for (size_t i = 0; i < count; ++i) part.words[i] = word_at(first + i);
  if (values_.dictionary ? values_.has_null_codes : !values_.kinds.empty()) {
    part.kinds.resize(count);
    for (size_t i = 0; i < count; ++i)
      part.kinds[i] = flat.kind_at(values_.dictionary ? code_at(first + i) : first + i);
  }
  return part;
}

bool Block::check_order() {
  not_null_ = {0, rows_.size()};
  while (not_null_.size() != 0 && stored_at(not_null_.begin).is_null()) ++not_null_.begin;
  while (not_null_.size() != 0 && stored_at(not_null_.end - 1).is_null()) --not_null_.end;
  is_sorted_ = not_null_.size() == 0 || ascends();
  if (not_null_.size() != 0 && values_.kind == Kind::integer &&
      (mapping_ == nullptr || mapping_->is_identity())) {
    integer_bounds_ = {word_at(not_null_.begin), word_at(not_null_.end - 1)};
  }
  return *is_sorted_;
}

bool Block::ascends() const {
  const Value first = stored_at(not_null_.begin);
  if (mapping_ != nullptr && first.kind == Kind::integer) {
    if (!mapping_->keeps_order(first, stored_at(not_null_.end - 1))) return false;
  }
  if (words_ascend_) return *words_ascend_;
  // Integers that keep their order need no converting.
  const bool converts = first.kind != Kind::integer;
  std::array<std::string, 2> scratch;
  Value previous;
  for (uint64_t row = not_null_.begin; row < not_null_.end; ++row) {
    const Value value = converts ? at(rows_.begin + row, scratch[row % 2]) : stored_at(row);
    if (compare(previous, value) > 0) return false;
    previous = value;
  }
  return true;
}

// Where the number would be if the values were evenly spread, as keys often nearly are.
uint64_t Block::guess_row(int64_t number) const {
  const auto low = static_cast<double>(integer_bounds_->low);
  const double share =
      (static_cast<double>(number) - low) / (static_cast<double>(integer_bounds_->high) - low + 1);
  const auto last = static_cast<double>(not_null_.size() - 1);
  return not_null_.begin + static_cast<uint64_t>(std::clamp(share, 0.0, 1.0) * last);
}

// Matches are usually few, so here and below their end is sought from their start.
[[gnu::flatten]] Range Block::find_integers(const Interval& interval) const {
  const int64_t low = interval.low.view().word;
  const int64_t high = interval.high.view().word;
  const uint64_t first = first_where_near(guess_row(low), not_null_, [&](uint64_t row) {
    const int64_t word = word_at(row);
    return word > low || (word == low && interval.includes_low);
  });
  const uint64_t end = first_where_near(first, {first, not_null_.end}, [&](uint64_t row) {
    const int64_t word = word_at(row);
    return word > high || (word == high && !interval.includes_high);
  });
  return {rows_.begin + first, rows_.begin + end};
}

Range Block::find(const Interval& interval) const {
  if (integer_bounds_ && interval.low.view().kind == Kind::integer &&
      interval.high.view().kind == Kind::integer) {
    return find_integers(interval);
  }
  const Range rows = {rows_.begin + not_null_.begin, rows_.begin + not_null_.end};
  std::string scratch;
  const uint64_t first = first_where(
      rows, [&](uint64_t position) { return !interval.is_after(at(position, scratch)); });
  return {first, first_where_near(first, {first, rows.end}, [&](uint64_t position) {
            return interval.is_before(at(position, scratch));
          })};
}

}  // namespace pq
