#pragma once

#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

#include "reader/base/interrupt.h"

namespace pq {

/// Starts up to `count` threads that run `work`, which must not throw. Threads only add speed, so
/// any that cannot start are done without.
std::vector<std::thread> start_threads(size_t count, const std::function<void()>& work);

/// Calls `work` for each index below `count`, on this thread and up to `threads - 1` others.
/// If calls throw, rethrows the error of the lowest index.
void parallel_for(size_t count, size_t threads, const Interrupt& interrupt,
                  const std::function<void(size_t)>& work);

}  // namespace pq
