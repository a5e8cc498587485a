#pragma once

#include <atomic>
#include <cstdint>

namespace pq {

/// A total that any thread may add to.
class Counter {
 public:
  void add(uint64_t amount) { value_.fetch_add(amount, std::memory_order_relaxed); }
  uint64_t value() const { return value_.load(std::memory_order_relaxed); }
  void reset() { value_.store(0, std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> value_ = 0;
};

/// The work that one table's scans have done.
struct ScanStats {
  Counter scans;
  Counter files;
  Counter files_pruned;
  Counter files_skipped;  ///< For want of a footer.
  Counter row_groups;
  Counter row_groups_pruned;
  Counter pages_read;
  Counter bytes_read;  ///< Pages, page indexes and bloom filters; not footers.
  Counter requests;    ///< To servers, for whatever purpose.

  void reset() {
    for (Counter* counter : {&scans, &files, &files_pruned, &files_skipped, &row_groups,
                             &row_groups_pruned, &pages_read, &bytes_read, &requests}) {
      counter->reset();
    }
  }
};

}  // namespace pq
