#include "reader/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace pq {

std::vector<std::thread> start_threads(size_t count, const std::function<void()>& work) {
  std::vector<std::thread> threads;
  try {
    threads.reserve(count);
    while (threads.size() < count) threads.emplace_back(work);
  } catch (const std::exception&) {
    return threads;
  }
  return threads;
}

void parallel_for(size_t count, size_t threads, const Interrupt& interrupt,
                  const std::function<void(size_t)>& work) {
  if (count == 0) return;
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t failed_index = count;
  std::exception_ptr failure;

  const auto drain = [&](const Interrupt& checked) {
    for (size_t index = next++; index < count; index = next++) {
      try {
        checked.check();
        work(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };
  std::vector<std::thread> helpers =
      start_threads(std::clamp<size_t>(threads, 1, count) - 1, [&] { drain(Interrupt()); });
  drain(interrupt);
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace pq
