#include "reader/filter/zone_map.h"

#include <algorithm>

namespace pq {

void ZoneMap::add(const Zone& zone) {
  const auto index = static_cast<uint32_t>(size());
  if (zone.may_have_values) entries_.push_back({index, index, index});
  flags_.push_back({zone.may_have_nulls, zone.may_have_values});
  lowers_.append(zone.lower);
  uppers_.append(zone.upper.kind == Kind::mixed ? Value() : zone.upper);
}

void ZoneMap::finish() {
  for (size_t i = 1; i < entries_.size(); ++i) {
    const uint32_t earlier = entries_[i - 1].greatest;
    if (compare(upper(earlier), upper(entries_[i].zone)) > 0) entries_[i].greatest = earlier;
  }
  for (size_t i = entries_.size(); i-- > 1;) {
    const uint32_t later = entries_[i].least;
    if (compare(lower(later), lower(entries_[i - 1].zone)) < 0) entries_[i - 1].least = later;
  }
}

Zone ZoneMap::operator[](size_t index) const {
  return {flags_[index].may_have_nulls, flags_[index].may_have_values, lower(index), upper(index)};
}

Ranges ZoneMap::matching(const ValueSet& set, uint64_t& cost) const {
  Ranges out;
  if (set.has_null()) {
    for (size_t zone = 0; zone < size(); ++zone) {
      if ((*this)[zone].may_match(set)) out.add({zone, zone + 1});
    }
    cost += size();
    return out;
  }
  const Entry* next = entries_.begin();
  for (const Interval& interval : set.intervals()) {
    next = std::partition_point(next, entries_.end(), [&](const Entry& entry) {
      return interval.is_after(upper(entry.greatest));
    });
    for (; next != entries_.end() && !interval.is_before(lower(next->least)); ++next) {
      ++cost;
      if (set.overlaps(lower(next->zone), upper(next->zone))) out.add({next->zone, next->zone + 1});
    }
  }
  return out;
}

std::optional<Range> ZoneMap::adjacent_matching(const Interval& interval, size_t most) const {
  const auto search = [&](const auto& ends_before, const auto& starts_after) {
    const Entry* next = std::partition_point(entries_.begin(), entries_.end(), ends_before);
    Range zones;
    if (next != entries_.end()) zones = {next->zone, next->zone};
    for (; next != entries_.end() && zones.size() <= most && !starts_after(*next); ++next)
      zones.end = next->zone + uint64_t{1};
    return zones.size() <= most ? std::optional(zones) : std::nullopt;
  };
  const Value low = interval.low.view();
  const Value high = interval.high.view();
  const auto are_integers = [](const Vector& bounds) {
    return bounds.kind == Kind::integer && bounds.kinds.empty();
  };
  if (low.kind == Kind::integer && high.kind == Kind::integer && are_integers(lowers_) &&
      are_integers(uppers_)) {
    // Taking the interval for closed can only add a zone.
    return search([&](const Entry& entry) { return uppers_.words[entry.greatest] < low.word; },
                  [&](const Entry& entry) { return lowers_.words[entry.least] > high.word; });
  }
  return search([&](const Entry& entry) { return interval.is_after(upper(entry.greatest)); },
                [&](const Entry& entry) { return interval.is_before(lower(entry.least)); });
}

size_t ZoneMap::allocated_bytes() const {
  return flags_.allocated_bytes() + lowers_.allocated_bytes() + uppers_.allocated_bytes() +
         entries_.allocated_bytes();
}

}  // namespace pq
