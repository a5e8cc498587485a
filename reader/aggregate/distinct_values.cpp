#include "reader/aggregate/distinct_values.h"

#include <numeric>

#include "reader/compute/vectors.h"

namespace pq {

void list_ids(Range range, Buffer<uint32_t>& ids) {
  ids.resize(range.size());
  std::iota(ids.begin(), ids.end(), static_cast<uint32_t>(range.begin));
}

void DistinctValues::add(const GroupedRows& rows, const Vector& values) {
  value_ids_.resize(rows.rows);
  values_.add_all(values, rows.rows, value_ids_.data());
  has_groups_ = rows.groups != nullptr;
  if (!has_groups_) return;
  pair_ids_.clear();
  pair_ids_.append(rows.groups, rows.rows);
  pairs_.add_all(pair_ids_, value_ids_.data(), values_.size());
}

void DistinctValues::merge(const DistinctValues& other, std::span<const uint32_t> groups,
                           const Interrupt& interrupt) {
  Buffer<uint32_t> ids;
  Vector values;
  for_each_chunk(other.size(), interrupt, [&](Range pairs) {
    other.read(pairs, ids, values);
    for (uint32_t& id : ids) id = groups[id];
    add({.rows = ids.size(), .groups = other.has_groups_ ? ids.data() : nullptr}, values);
  });
}

void DistinctValues::read(Range pairs, Buffer<uint32_t>& groups, Vector& values) const {
  Buffer<uint32_t> rows;
  list_ids(pairs, rows);
  groups.clear();
  groups.resize(rows.size(), 0);
  for (size_t i = 0; has_groups_ && i < rows.size(); ++i) {
    groups[i] = pairs_.first(rows[i]);
    rows[i] = pairs_.second(rows[i]);
  }
  take_rows(values_.values(), rows, values);
}

}  // namespace pq
