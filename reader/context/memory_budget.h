#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

namespace pq {

/// Shares a table's memory. Indexes and sorts reserve what they need; the cache gets the rest.
/// Not thread-safe.
class MemoryBudget {
 public:
  /// Gives its bytes back when destroyed, which must be before the budget is.
  class Reservation {
   public:
    Reservation(MemoryBudget& budget, size_t bytes) : budget_(budget) { resize(bytes); }
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation() { resize(0); }

    void resize(size_t bytes) { budget_.reserved_ += bytes - std::exchange(bytes_, bytes); }

   private:
    MemoryBudget& budget_;
    size_t bytes_ = 0;
  };

  explicit MemoryBudget(size_t total) : total_(total) {}

  size_t available() const { return total_ - std::min(total_, reserved_); }

 private:
  size_t total_;
  size_t reserved_ = 0;
};

}  // namespace pq
