// Makes this program's allocations, reads and starts of threads fail, on Linux and Windows.
#pragma once

#include <atomic>
#include <cstdint>

namespace pq::test {

/// How many succeed before one fails; negative for all.
inline std::atomic<int64_t> allocations_left = -1;
inline std::atomic<int64_t> reads_left = -1;

inline bool is_due(std::atomic<int64_t>& left) { return left >= 0 && left.fetch_sub(1) == 0; }

/// At first they are allowed.
void allow_new_threads(bool are_allowed);

}  // namespace pq::test
