#pragma once

#include "reader/access/lookup/row_index.h"

namespace pq {

/// The fingerprint of every row, in order of position. That alone is quick to make, and is searched
/// from end to end. Linking then chains the rows by fingerprint, at one random write each.
class MemoryIndex final : public RowIndex {
 public:
  explicit MemoryIndex(const IndexJob& job);

  static size_t unlinked_bytes(uint64_t rows) { return rows * sizeof(uint32_t); }
  static size_t linked_bytes(uint64_t rows) {
    return 2 * unlinked_bytes(rows) + unlinked_bytes(rows) / rows_per_bucket;
  }

  /// If this throws, the index is left unlinked. Either way, earlier finds can be continued.
  void link(const Interrupt& interrupt);

  uint64_t find(uint32_t fingerprint, std::optional<uint32_t> previous, size_t most,
                Buffer<int64_t>& found) override;

 private:
  static constexpr size_t rows_per_bucket = 4;

  /// A link's low bits are a row of its segment. Each of the others is a tag, which says that the
  /// chain from there on has a fingerprint with that tag. So a walk ends as soon as it is hopeless,
  /// which spares most of its cache misses, and 0 is the empty chain.
  struct Layout {
    uint64_t segment_rows = 0;
    size_t bucket_count = 0;  ///< In each segment.
    unsigned row_bits = 0;

    size_t bucket(uint32_t fingerprint) const {
      return (fingerprint * hash_multiplier >> 32) * bucket_count >> 32;
    }
    uint32_t tag(uint32_t fingerprint) const {
      const auto mixed = static_cast<uint16_t>(fingerprint * hash_multiplier >> 16);
      return uint32_t{1} << (row_bits + (mixed * (32 - row_bits) >> 16));
    }
    uint32_t row_mask() const { return (uint32_t{1} << row_bits) - 1; }
  };

  void link_rows(size_t segment, Range rows, uint32_t* heads);
  uint64_t search(uint32_t fingerprint, uint64_t from, size_t most, Buffer<int64_t>& found) const;

  Threads threads_;
  Buffer<uint32_t> of_row_;
  // The rows are cut into segments with chains of their own, so that threads can link them apart.
  size_t segment_count_ = 0;
  Layout layout_;
  Buffer<uint32_t> heads_;  // A link for each segment and bucket; empty until linked.
  Buffer<uint32_t> next_;   // A link for each row.
};

}  // namespace pq
