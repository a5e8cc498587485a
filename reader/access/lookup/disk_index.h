#pragma once

#include <memory>

#include "reader/access/lookup/row_index.h"

namespace pq {

/// Every row's fingerprint and position, sorted, in a spill file. A probe is one small read.
class DiskIndex final : public RowIndex {
 public:
  /// Sorts in about `memory` bytes. Throws `SpillFailure`.
  DiskIndex(const IndexJob& job, size_t memory);

  /// What stays in memory.
  static size_t bytes(uint64_t rows) { return rows / entries_per_block * sizeof(uint64_t); }

  uint64_t find(uint32_t fingerprint, std::optional<uint32_t> previous, size_t most,
                Buffer<int64_t>& found) override;

 private:
  static constexpr size_t entries_per_block = 256;

  void merge(SpillFile& from, std::span<const Range> runs, size_t memory,
             const Interrupt& interrupt);

  // An entry is a fingerprint above a position.
  std::unique_ptr<SpillFile> file_;
  Buffer<uint64_t> first_of_block_;
  Buffer<char> block_;
};

}  // namespace pq
