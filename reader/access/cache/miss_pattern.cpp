#include "reader/access/cache/miss_pattern.h"

#include <algorithm>
#include <utility>

namespace pq {
namespace {

// Random probes that have decoded this part of a column will probably want the rest.
constexpr uint64_t parts_before_filling = 12;
// Spilling costs about twice what decoding does.
constexpr uint64_t parts_before_spilling = 2;
constexpr uint64_t least_rows = 32 * 1024;
constexpr uint64_t least_backward_jumps = 3;

}  // namespace

void MissPattern::note(Range rows, size_t bytes) {
  ++blocks_;
  rows_ += rows.size();
  bytes_ += bytes;
  backward_jumps_ += static_cast<uint64_t>(rows.begin < std::exchange(last_position_, rows.begin));
}

size_t MissPattern::whole_bytes(uint64_t table_rows) const {
  const double per_row = static_cast<double>(bytes_) / static_cast<double>(rows_);
  return static_cast<size_t>(std::min(per_row * static_cast<double>(table_rows), 1e18));
}

MissPattern::Remedy MissPattern::remedy(uint64_t table_rows, size_t room) const {
  // Only blocks that were evicted and decoded again can add up to more than the table.
  if (rows_ > table_rows + table_rows / 4) return Remedy::spill;
  // Probes that ascend or descend decode each block once, and need no help.
  const bool is_random = backward_jumps_ >= least_backward_jumps &&
                         backward_jumps_ * 4 >= blocks_ && backward_jumps_ * 4 <= blocks_ * 3;
  if (!is_random || rows_ < std::max(table_rows / parts_before_filling, least_rows))
    return Remedy::none;
  if (whole_bytes(table_rows) <= room) return Remedy::fill;
  return bytes_ > room && rows_ >= table_rows / parts_before_spilling ? Remedy::spill
                                                                      : Remedy::none;
}

}  // namespace pq
