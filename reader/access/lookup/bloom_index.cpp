#include "reader/access/lookup/bloom_index.h"

#include <algorithm>
#include <bit>

namespace pq {

BloomIndex::BloomIndex(const IndexJob& job, size_t bytes)
    : rows_(job.table->rows()),
      words_per_bit_(rows_ / (64 * 4096) + 1),
      rows_per_filter_(rows_ / (64 * words_per_bit_) + 1),
      bits_per_filter_(std::clamp<size_t>(bytes / 8 / words_per_bit_, 1, 32 * rows_per_filter_)),
      hash_count_(std::clamp<size_t>(bits_per_filter_ * 7 / 10 / rows_per_filter_, 1, 6)) {
  words_.resize(bits_per_filter_ * words_per_bit_, 0);
  hash_keys_in_order(job, [&](const KeyHashes& keys) {
    for (size_t row = 0; row < keys.hashes.size(); ++row) {
      if (!keys.has_key(row)) continue;
      const uint64_t filter = (keys.first_position + row) / rows_per_filter_;
      for (size_t which = 0; which < hash_count_; ++which) {
        words_[word_of(keys.hashes[row], which) + filter / 64] |= uint64_t{1} << filter % 64;
      }
    }
  });
}

size_t BloomIndex::word_of(uint64_t hash, size_t which) const {
  const uint64_t mixed = combine_hashes(combine_hashes(hash, which), 0) * 0xD6E8FEB86659FD93;
  return ((mixed >> 32) * bits_per_filter_ >> 32) * words_per_bit_;
}

std::vector<Range> BloomIndex::find(uint64_t hash) const {
  std::vector<Range> found;
  for (size_t word = 0; word < words_per_bit_; ++word) {
    uint64_t filters = UINT64_MAX;
    for (size_t which = 0; which < hash_count_; ++which)
      filters &= words_[word_of(hash, which) + word];
    for (; filters != 0; filters &= filters - 1) {
      const uint64_t first =
          (word * 64 + static_cast<size_t>(std::countr_zero(filters))) * rows_per_filter_;
      found.push_back({first, std::min(rows_, first + rows_per_filter_)});
    }
  }
  return found;
}

}  // namespace pq
