#include "reader/filter/value_set.h"

#include <algorithm>

namespace pq {
namespace {

bool starts_earlier(const Interval& a, const Interval& b) {
  const int order = compare(a.low.view(), b.low.view());
  return order != 0 ? order < 0 : a.includes_low && !b.includes_low;
}

bool ends_earlier(const Interval& a, const Interval& b) {
  const int order = compare(a.high.view(), b.high.view());
  return order != 0 ? order < 0 : !a.includes_high && b.includes_high;
}

}  // namespace

void ValueSet::add(Interval interval) {
  const int extent = compare(interval.low.view(), interval.high.view());
  if (extent > 0 || (extent == 0 && !(interval.includes_low && interval.includes_high))) return;
  is_points_ = is_points_ && extent == 0;
  if (!intervals_.empty()) {
    Interval& last = intervals_.back();
    const int gap = compare(last.high.view(), interval.low.view());
    if (gap > 0 || (gap == 0 && (last.includes_high || interval.includes_low))) {
      if (ends_earlier(last, interval)) {
        last.high = std::move(interval.high);
        last.includes_high = interval.includes_high;
      }
      return;
    }
  }
  intervals_.push_back(std::move(interval));
}

ValueSet ValueSet::everything() {
  ValueSet set = not_null();
  set.has_null_ = true;
  return set;
}

ValueSet ValueSet::not_null() {
  ValueSet set;
  set.add({});
  return set;
}

ValueSet ValueSet::only(const Value& value) {
  ValueSet set;
  set.has_null_ = value.is_null();
  if (!value.is_null())
    set.intervals_.push_back({OwnedValue(value), OwnedValue(value), true, true});
  return set;
}

void ValueSet::replace_only_value(const Value& value) {
  intervals_[0].low.assign(value);
  intervals_[0].high.assign(value);
}

ValueSet ValueSet::above(const Value& low, bool inclusive) {
  ValueSet set;
  set.add({OwnedValue(low), OwnedValue(Value::highest()), inclusive, false});
  return set;
}

ValueSet ValueSet::below(const Value& high, bool inclusive) {
  ValueSet set;
  set.add({OwnedValue(), OwnedValue(high), false, inclusive});
  return set;
}

ValueSet ValueSet::half_open(const Value& low, const Value& high) {
  ValueSet set;
  set.add({OwnedValue(low), OwnedValue(high), true, false});
  return set;
}

ValueSet ValueSet::union_of(std::vector<ValueSet> sets) {
  ValueSet out;
  std::vector<Interval*> intervals;
  for (ValueSet& set : sets) {
    out.has_null_ = out.has_null_ || set.has_null_;
    for (Interval& interval : set.intervals_) intervals.push_back(&interval);
  }
  const auto by_start = [](const Interval* a, const Interval* b) { return starts_earlier(*a, *b); };
  // SQLite delivers an IN list sorted.
  if (!std::is_sorted(intervals.begin(), intervals.end(), by_start)) {
    std::sort(intervals.begin(), intervals.end(), by_start);
  }
  out.intervals_.reserve(intervals.size());
  for (Interval* interval : intervals) out.add(std::move(*interval));
  return out;
}

ValueSet ValueSet::unite(ValueSet other) const { return union_of({*this, std::move(other)}); }

ValueSet ValueSet::intersect(const ValueSet& other) const {
  ValueSet out;
  out.has_null_ = has_null_ && other.has_null_;
  auto a = intervals_.begin();
  auto b = other.intervals_.begin();
  while (a != intervals_.end() && b != other.intervals_.end()) {
    const Interval& later_start = starts_earlier(*a, *b) ? *b : *a;
    auto& earlier_end = ends_earlier(*a, *b) ? a : b;
    out.add(
        {later_start.low, earlier_end->high, later_start.includes_low, earlier_end->includes_high});
    ++earlier_end;
  }
  return out;
}

bool ValueSet::has_every_value() const {
  return intervals_.size() == 1 && intervals_[0].low.view().is_null() &&
         intervals_[0].high.view().kind == Kind::mixed;
}

bool ValueSet::overlaps(const Value& low, const Value& high) const {
  const auto first = std::partition_point(intervals_.begin(), intervals_.end(),
                                          [&](const Interval& i) { return i.is_before(low); });
  return first != intervals_.end() && !first->is_after(high);
}

}  // namespace pq
