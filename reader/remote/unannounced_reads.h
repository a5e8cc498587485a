#pragma once

#include <algorithm>
#include <cstdint>

#include "reader/base/limits.h"
#include "reader/base/ranges.h"

namespace pq {

/// Decides how much to fetch for a read of one file that nobody announced. Blocks grow with every
/// other miss, so that however many reads there are, few of them wait. Not thread-safe.
class UnannouncedReads {
 public:
  /// A block that holds the start of `wanted`, and may run past the file's end. `room` is as
  /// `File::read_ahead_bytes`.
  Range widen(Range wanted, uint64_t room) {
    // Once scattered blocks have filled the cache, more would only push each other out.
    const bool follows_last = Range{last_.begin, last_.end + last_.size()}.contains(wanted.begin);
    if (fetched_bytes_ > 2 * room && !follows_last) misses_ = 0;
    const uint64_t most = room / 2;
    const uint64_t block =
        std::min(first_block_bytes << std::min(misses_++ / 2, max_doublings), most);
    const uint64_t end = std::min(wanted.end, wanted.begin + most);
    last_ = {wanted.begin / block * block, ((end - 1) / block + 1) * block};
    fetched_bytes_ += last_.size();
    return last_;
  }

 private:
  static constexpr uint64_t first_block_bytes = 64 * kib;
  static constexpr size_t max_doublings = 8;

  size_t misses_ = 0;
  uint64_t fetched_bytes_ = 0;
  Range last_;
};

}  // namespace pq
