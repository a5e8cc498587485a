#include "reader/access/lookup/key.h"

#include <algorithm>

namespace pq {
namespace {

constexpr uint64_t max_key_combinations = 1024;

// 0 if the predicate is no list of values.
size_t value_count(const Predicate& predicate) {
  if (predicate.folding != KeyFolding::none) return predicate.keys.size();
  return predicate.values.is_points() ? predicate.values.intervals().size() : 0;
}

uint64_t hash_of_value(const Predicate& predicate, size_t index) {
  return predicate.folding != KeyFolding::none
             ? static_cast<uint64_t>(predicate.keys[index])
             : hash(predicate.values.intervals()[index].low.view());
}

}  // namespace

void extract_key(Filters& filters, std::vector<KeyColumn>& key) {
  const auto place = [&](const ColumnFilter& filter) {
    const size_t count = value_count(filter.predicate);
    return std::pair(count == 0 || count > max_key_combinations, filter.column);
  };
  if (filters.size() > 1) {
    std::sort(filters.begin(), filters.end(),
              [&](const ColumnFilter& a, const ColumnFilter& b) { return place(a) < place(b); });
  }
  key.clear();
  uint64_t combinations = 1;
  for (const ColumnFilter& filter : filters) {
    combinations *= value_count(filter.predicate);
    if (combinations == 0 || combinations > max_key_combinations) break;
    key.push_back({.column = filter.column, .folding = filter.predicate.folding});
  }
}

bool has_one_key(const Filters& filters, std::span<const KeyColumn> key) {
  const std::span<const ColumnFilter> on_key = std::span(filters).first(key.size());
  return std::all_of(on_key.begin(), on_key.end(),
                     [](const ColumnFilter& filter) { return value_count(filter.predicate) == 1; });
}

uint64_t hash_of_only_key(const Filters& filters, std::span<const KeyColumn> key) {
  uint64_t combined = 0;
  for (size_t i = 0; i < key.size(); ++i) {
    combined = combine_hashes(combined, hash_of_value(filters[i].predicate, 0));
  }
  return combined;
}

std::vector<uint64_t> hashes_of_keys(const Filters& filters, std::span<const KeyColumn> key) {
  std::vector<uint64_t> hashes = {0};
  for (size_t i = 0; i < key.size(); ++i) {
    std::vector<uint64_t> longer;
    for (size_t index = 0; index < value_count(filters[i].predicate); ++index) {
      const uint64_t next = hash_of_value(filters[i].predicate, index);
      for (const uint64_t earlier : hashes) longer.push_back(combine_hashes(earlier, next));
    }
    hashes = std::move(longer);
  }
  return hashes;
}

}  // namespace pq
