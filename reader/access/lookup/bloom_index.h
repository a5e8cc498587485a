#pragma once

#include <vector>

#include "reader/access/lookup/key_hashes.h"

namespace pq {

/// A bloom filter for each few thousand rows, for when no `RowIndex` can be had. The less memory it
/// has, the more stretches a probe must read in vain.
class BloomIndex {
 public:
  BloomIndex(const IndexJob& job, size_t bytes);

  /// The positions that may hold a key with `hash`.
  std::vector<Range> find(uint64_t hash) const;

 private:
  /// Where the words that hold one of the hash's bits start.
  size_t word_of(uint64_t hash, size_t which) const;

  uint64_t rows_;
  size_t words_per_bit_;  // Each bit of all filters is stored together, so a probe reads few lines.
  uint64_t rows_per_filter_;
  size_t bits_per_filter_;
  size_t hash_count_;
  Buffer<uint64_t> words_;
};

}  // namespace pq
