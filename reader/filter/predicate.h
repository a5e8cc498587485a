#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reader/filter/value_set.h"

namespace pq {

/// What one column's SQL value must satisfy: all of these.
struct Predicate {
  ValueSet values = ValueSet::everything();

  /// Text must contain each of these, ignoring ASCII case. They are in lower case, and not empty.
  std::vector<std::string> substrings;

  /// If not empty, the value's `numeric_key` must be among these.
  std::vector<int64_t> numeric_keys;

  static Predicate of(ValueSet set) { return {std::move(set), {}, {}}; }

  void require(Predicate other);
  bool matches(const Value& value) const;

  /// Whether `values` says it all.
  bool is_plain() const { return substrings.empty() && numeric_keys.empty(); }
};

/// Roughly the number that a value is or that its text spells, so that `5`, `'05'` and `'5.0'`
/// can be looked up together. Empty for any other value.
std::optional<int64_t> numeric_key(const Value& value);

/// The keys of all values that could equal `number` once either is converted to the other's kind,
/// however the conversion rounds. Empty if there is no short list of them.
std::vector<int64_t> numeric_keys_near(const Value& number);

}  // namespace pq
