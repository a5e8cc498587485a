#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "reader/base/interrupt.h"
#include "reader/scan/table.h"

namespace pq {

/// One column of a look-up key.
struct KeyColumn {
  size_t column = 0;
  bool is_numeric_key = false;  ///< Whether rows are filed under their `numeric_key`.

  bool operator==(const KeyColumn&) const = default;
};

/// Folds the hash of a key's next column into that of the columns before.
constexpr uint64_t combine_hashes(uint64_t earlier, uint64_t next) {
  earlier *= hash_multiplier;
  return (earlier ^ earlier >> 29) + next;
}

/// Every row of a table, chained by the hash of its key, in 9 to 12 bytes a row.
///
/// A chain costs one random write to build, against several for an open table, and building is
/// most of a join's time. Chains start about 8 rows long, and are shortened if probes are many.
class ChainIndex {
 public:
  static constexpr uint32_t end = UINT32_MAX;
  static constexpr size_t bytes_per_row = 12;

  ChainIndex(const std::shared_ptr<const Table>& table, std::span<const KeyColumn> key,
             const Interrupt& interrupt);

  /// The rows whose key may have `hash`, in ascending order, until `end`.
  uint32_t first(uint64_t hash) const {
    return skip_to(heads_[bucket(fingerprint(hash))], fingerprint(hash));
  }
  uint32_t next(uint32_t row) const {
    return skip_to(entries_[row].next, entries_[row].fingerprint);
  }

  /// Whether the rows found for `key` certainly equal it, and so need not be read to be sure.
  bool is_exact_for(const Value& key) const {
    return key.kind == Kind::integer && upper_half_ == static_cast<uint64_t>(key.word) >> 32;
  }

  /// Call before each probe. Rows that are being followed stay valid.
  void note_probe();

 private:
  struct Entry {
    uint32_t next;
    uint32_t fingerprint;
  };

  // One to one among hashes with the same upper half.
  static uint32_t fingerprint(uint64_t hash) {
    return static_cast<uint32_t>(hash + ((hash >> 32) * hash_multiplier >> 32));
  }
  size_t bucket(uint32_t print) const { return print * hash_multiplier >> bucket_shift_; }

  uint32_t skip_to(uint32_t row, uint32_t print) const {
    while (row != end && entries_[row].fingerprint != print) row = entries_[row].next;
    return row;
  }

  void link(size_t rows_per_bucket, const Interrupt& interrupt);

  Buffer<Entry> entries_;  // For each row.
  Buffer<uint32_t> heads_;
  unsigned bucket_shift_ = 0;
  std::optional<uint64_t> upper_half_;  // Set if all keys are integers that share it.
  uint64_t probes_ = 0;
};

/// A bloom filter for each few thousand rows, for when chains do not fit the budget. The less
/// memory it has, the more stretches a probe must read in vain.
class SignatureIndex {
 public:
  SignatureIndex(const std::shared_ptr<const Table>& table, std::span<const KeyColumn> key,
                 size_t bytes, const Interrupt& interrupt);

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
