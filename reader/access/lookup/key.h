// The key of a look-up: the columns on which it asks for equality.
#pragma once

#include <span>
#include <vector>

#include "reader/scan/scan_request.h"

namespace pq {

/// One column of a look-up key.
struct KeyColumn {
  size_t column = 0;
  KeyFolding folding = KeyFolding::none;  ///< Rows are filed under their `folded_key`.

  bool operator==(const KeyColumn&) const = default;
};

/// Moves the filters that are equalities or short lists to the front, by column, and replaces `key`
/// with their columns. The functions below need filters in that order.
void extract_key(Filters& filters, std::vector<KeyColumn>& key);

bool has_one_key(const Filters& filters, std::span<const KeyColumn> key);
/// Needs `has_one_key`.
uint64_t hash_of_only_key(const Filters& filters, std::span<const KeyColumn> key);
/// The hash of every combination of the values that the key's filters allow.
std::vector<uint64_t> hashes_of_keys(const Filters& filters, std::span<const KeyColumn> key);

/// Folds the hash of a key's next column into that of the columns before.
constexpr uint64_t combine_hashes(uint64_t earlier, uint64_t next) {
  earlier *= hash_multiplier;
  return (earlier ^ earlier >> 29) + next;
}

}  // namespace pq
