#pragma once

#include <span>
#include <vector>

#include "reader/base/value.h"

namespace pq {

/// An interval in the order of `compare`. NULL is never inside one.
struct Interval {
  OwnedValue low;
  OwnedValue high{Value::highest()};
  bool includes_low = false;
  bool includes_high = false;

  bool is_before(const Value& value) const {
    return compare(high.view(), value) < (includes_high ? 0 : 1);
  }
  bool is_after(const Value& value) const {
    return compare(low.view(), value) > (includes_low ? 0 : -1);
  }
  bool is_point() const { return compare(low.view(), high.view()) == 0; }
};

/// A set of SQL values, which can express every comparison, NULL test and IN list.
class ValueSet {
 public:
  /// The empty set.
  ValueSet() = default;

  static ValueSet everything();
  static ValueSet not_null();

  /// `value` may be NULL.
  static ValueSet only(const Value& value);

  /// Bounds must not be NULL.
  static ValueSet above(const Value& low, bool inclusive);
  static ValueSet below(const Value& high, bool inclusive);
  static ValueSet half_open(const Value& low, const Value& high);

  static ValueSet union_of(std::vector<ValueSet> sets);
  ValueSet unite(ValueSet other) const;
  ValueSet intersect(const ValueSet& other) const;

  /// Needs a set of one value. Replaces that by another, not NULL, in the same memory.
  void replace_only_value(const Value& value);

  bool has_null() const { return has_null_; }

  /// Ascending, disjoint, and not empty.
  std::span<const Interval> intervals() const { return intervals_; }

  bool empty() const { return !has_null_ && intervals_.empty(); }
  bool is_everything() const { return has_null_ && has_every_value(); }
  bool has_every_value() const;

  /// Whether it is a list of values, none of them NULL.
  bool is_points() const { return is_points_ && !has_null_; }

  bool contains(const Value& value) const {
    return value.is_null() ? has_null_ : overlaps(value, value);
  }

  /// Whether it may hold a value in the closed interval [low, high].
  bool overlaps(const Value& low, const Value& high) const;

 private:
  /// `interval` must not start before one that was added earlier.
  void add(Interval interval);

  bool has_null_ = false;
  bool is_points_ = true;
  std::vector<Interval> intervals_;
};

}  // namespace pq
