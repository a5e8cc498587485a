#pragma once

#include "reader/aggregate/accumulator.h"
#include "reader/aggregate/value_ids.h"
#include "reader/base/interrupt.h"
#include "reader/base/ranges.h"

namespace pq {

/// The distinct values of one expression in each group, as a list of pairs of group and value.
class DistinctValues {
 public:
  void add(const GroupedRows& rows, const Vector& values);
  /// `groups` gives the group here for each of the other's groups.
  void merge(const DistinctValues& other, std::span<const uint32_t> groups,
             const Interrupt& interrupt);

  size_t size() const { return has_groups_ ? pairs_.size() : values_.size(); }
  /// Replaces `groups` and `values` with those of some pairs. `values` borrows its bytes.
  void read(Range pairs, Buffer<uint32_t>& groups, Vector& values) const;

  bool mixes_numbers() const { return values_.mixes_numbers(); }
  size_t bytes() const { return values_.bytes() + pairs_.bytes(); }

 private:
  bool has_groups_ = false;
  ValueIds values_;
  PairIds pairs_;
  Buffer<uint32_t> value_ids_;
  Buffer<uint32_t> pair_ids_;
};

/// How many groups or pairs are handled at once.
inline constexpr size_t chunk_size = 4096;

/// Calls `work` for each chunk of the numbers below `count`.
template <class Work>
void for_each_chunk(size_t count, const Interrupt& interrupt, const Work& work) {
  for (size_t first = 0; first < count; first += chunk_size) {
    interrupt.check();
    work(Range{first, std::min(first + chunk_size, count)});
  }
}

/// Replaces `ids` with those of the range.
void list_ids(Range range, Buffer<uint32_t>& ids);

}  // namespace pq
