#pragma once

#include "reader/access/lookup/row_index.h"

namespace pq {

/// The fingerprint of every row, in order of position. That alone is quick to make, and is searched
/// from end to end. Linking then chains the rows by fingerprint, at one random write each.
class MemoryIndex final : public RowIndex {
 public:
  explicit MemoryIndex(const IndexJob& job);

  static size_t unlinked_bytes(uint64_t rows) { return rows * sizeof(uint32_t); }
  static size_t linked_bytes(uint64_t rows, size_t rows_per_bucket) {
    return 2 * unlinked_bytes(rows) + unlinked_bytes(rows) / rows_per_bucket;
  }

  /// Chains are about `rows_per_bucket` long. If this throws, the index is left unlinked.
  /// Either way, earlier finds can be continued.
  void link(size_t rows_per_bucket, const Interrupt& interrupt);

  uint64_t find(uint32_t fingerprint, std::optional<uint32_t> previous, size_t most,
                Buffer<int64_t>& found) override;

 private:
  static constexpr uint32_t end = UINT32_MAX;

  size_t bucket(uint32_t fingerprint) const {
    return (fingerprint * hash_multiplier >> 32) * bucket_count_ >> 32;
  }
  void link_rows(Range rows, uint32_t* heads);
  uint64_t search(uint32_t fingerprint, uint64_t from, size_t most, Buffer<int64_t>& found) const;

  Threads threads_;
  Buffer<uint32_t> of_row_;
  // The rows are cut into segments with chains of their own, so that threads can link them apart.
  uint64_t segment_rows_ = 0;
  size_t segment_count_ = 0;
  size_t bucket_count_ = 0;
  Buffer<uint32_t> heads_;  // For each segment and bucket; empty until linked.
  Buffer<uint32_t> next_;   // For each row.
};

}  // namespace pq
