#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reader/base/ranges.h"
#include "reader/base/vector.h"
#include "reader/filter/value_set.h"

namespace pq {

/// What is known of a column's SQL values in some rows. Bounds only exclude: they may be loose.
struct Zone {
  bool may_have_nulls = true;
  bool may_have_values = true;
  Value lower;
  Value upper = Value::highest();

  static Zone of_constant(const Value& value) {
    return {value.is_null(), !value.is_null(), value, value};
  }

  bool has_bounds() const { return !lower.is_null(); }

  bool may_match(const ValueSet& set) const {
    return (may_have_nulls && set.has_null()) || (may_have_values && set.overlaps(lower, upper));
  }
};

/// The zones of consecutive row groups or pages.
///
/// The greatest bound so far and the least bound to come both only grow, so a search is binary
/// whatever the data's order, and leaves few zones to test where the data is sorted.
class ZoneMap {
 public:
  /// Copies the bounds.
  void add(const Zone& zone);

  /// Call once, after the last `add`.
  void finish();

  size_t size() const { return flags_.size(); }
  Zone operator[](size_t index) const;

  /// The zones that may hold a value of `set`. Adds the number of zones tested to `cost`.
  Ranges matching(const ValueSet& set, uint64_t& cost) const;

  /// The zones from the first to the last that may hold a value of `interval`, unless they are more
  /// than `most`. Unlike `matching`, it allocates nothing.
  std::optional<Range> adjacent_matching(const Interval& interval, size_t most) const;

  size_t allocated_bytes() const;

 private:
  struct Flags {
    bool may_have_nulls;
    bool may_have_values;
  };

  Value lower(size_t index) const { return lowers_.at(index); }
  Value upper(size_t index) const {
    const Value bound = uppers_.at(index);
    return bound.is_null() ? Value::highest() : bound;
  }

  Buffer<Flags> flags_;
  Vector lowers_;
  Vector uppers_;  // NULL where there is no bound.

  // For each zone that may have values: its index, and those of the zones with the greatest upper
  // bound up to it and the least lower bound from it on.
  struct Entry {
    uint32_t zone;
    uint32_t greatest;
    uint32_t least;
  };
  Buffer<Entry> entries_;
};

}  // namespace pq
