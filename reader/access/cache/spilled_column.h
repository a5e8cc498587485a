#pragma once

#include <memory>
#include <optional>

#include "reader/access/cache/block.h"
#include "reader/access/resources.h"
#include "reader/filter/zone_map.h"
#include "reader/scan/table.h"

namespace pq {

/// A whole column's SQL values in a spill file, in blocks so small that fetching any one value is
/// quick. Not thread-safe.
class SpilledColumn {
 public:
  /// Reads the column. Throws `SpillFailure`, or what reading it does.
  SpilledColumn(const std::shared_ptr<const Table>& table, size_t column,
                const Resources& resources);

  /// It lasts until the next call.
  Block& block(uint64_t position);

  /// The positions in blocks that may hold a value of `set`. Adds to `cost`.
  Ranges matching_rows(const ValueSet& set, uint64_t& cost) const;

 private:
  size_t block_of(uint64_t position) const;
  void add_block(const Vector& values, Buffer<char>& unwritten);

  std::unique_ptr<SpillFile> file_;
  // For each block, and one past the last.
  Buffer<uint64_t> first_positions_;
  Buffer<uint64_t> offsets_;
  ZoneMap zones_;
  MemoryBudget::Reservation reservation_;
  Buffer<char> bytes_;
  std::optional<Block> last_read_;
};

}  // namespace pq
