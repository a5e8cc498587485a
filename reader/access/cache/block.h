#pragma once

#include <optional>
#include <string>

#include "reader/base/ranges.h"
#include "reader/base/vector.h"
#include "reader/filter/value_set.h"
#include "reader/types/mapping.h"

namespace pq {

/// One column's decoded values for consecutive rows, usually those of a page. Not thread-safe.
class Block {
 public:
  /// `values` are in the stored form of `mapping` or, if that is null, SQL values.
  Block(Range rows, Vector values, const Mapping* mapping)
      : rows_(rows), values_(std::move(values)), mapping_(mapping) {}

  /// Positions in the table.
  Range rows() const { return rows_; }
  const Vector& values() const { return values_; }
  const Mapping* mapping() const { return mapping_; }

  /// The SQL value, which may point into `scratch`.
  Value at(uint64_t position, std::string& scratch) const {
    const Value value = values_.at(position - rows_.begin);
    return mapping_ != nullptr ? mapping_->convert(value, scratch) : value;
  }

  /// Whether the values ascend, with any NULLs at the ends. The first call looks; what the file
  /// declares is not relied on.
  bool is_sorted();

  /// Needs `is_sorted()`. The positions whose values lie in `interval`.
  Range find(const Interval& interval) const;

 private:
  bool ascends() const;

  Range rows_;
  Vector values_;
  const Mapping* mapping_;
  std::optional<bool> is_sorted_;
  Range not_null_;  // Counted within the block.
};

}  // namespace pq
