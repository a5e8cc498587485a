#include "reader/access/cache/miss_pattern.h"

#include <algorithm>

namespace pq {
namespace {

// Random probes that have decoded this part of a column will probably want the rest.
constexpr uint64_t parts_before_filling = 12;
// Spilling costs about twice what decoding does.
constexpr uint64_t parts_before_spilling = 2;
constexpr uint64_t least_rows = 32 * 1024;
constexpr uint64_t least_backward_jumps = 3;
constexpr uint64_t least_climbed_rows = 128 * 1024;
constexpr size_t parts_of_room_ahead = 16;

}  // namespace

void MissPattern::note(Range rows, size_t bytes) {
  ++blocks_;
  rows_ += rows.size();
  bytes_ += bytes;
  backward_jumps_ += static_cast<uint64_t>(rows.begin < last_.begin);
  const bool climbs = rows.begin >= last_.end && rows.begin - last_.end <= rows.size();
  climbed_rows_ = (climbs ? climbed_rows_ : 0) + rows.size();
  last_ = rows;
}

uint64_t MissPattern::rows_ahead(uint64_t position, size_t room) const {
  if (position != last_.end || climbed_rows_ < least_climbed_rows) return 0;
  // The rest of the room is for the other columns that the probes fetch.
  const uint64_t fitting = room / parts_of_room_ahead / (bytes_ / rows_ + 1);
  return std::min(climbed_rows_, fitting);
}

size_t MissPattern::bytes_for(uint64_t rows) const {
  const double per_row = static_cast<double>(bytes_) / static_cast<double>(rows_);
  return static_cast<size_t>(std::min(per_row * static_cast<double>(rows), 1e18));
}

MissPattern::Remedy MissPattern::remedy(uint64_t table_rows, size_t room) const {
  // Only blocks that were evicted and decoded again can add up to more than the table.
  if (rows_ > table_rows + table_rows / 4) return Remedy::spill;
  // Probes that ascend or descend decode each block once, and may stop anywhere.
  const bool is_random = backward_jumps_ >= least_backward_jumps &&
                         backward_jumps_ * 4 >= blocks_ && backward_jumps_ * 4 <= blocks_ * 3;
  if (!is_random || rows_ < std::max(table_rows / parts_before_filling, least_rows))
    return Remedy::none;
  if (bytes_for(table_rows) <= room) return Remedy::fill;
  return bytes_ > room && rows_ >= table_rows / parts_before_spilling ? Remedy::spill
                                                                      : Remedy::none;
}

}  // namespace pq
