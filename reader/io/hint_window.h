#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "reader/io/file_system.h"

namespace pq {

/// Overlaps the waits of a list of jobs that are done roughly in order, by announcing each some way
/// ahead of its turn. Thread-safe.
class HintWindow {
 public:
  /// `announce` must not wait. Its errors are dropped, since the job itself will meet them.
  HintWindow(size_t count, std::function<Hint(size_t)> announce)
      : announce_(std::move(announce)), hints_(count) {}

  /// Call it as a job starts, and hold the result until the job ends.
  [[nodiscard]] Hint reach(size_t index);

 private:
  std::function<Hint(size_t)> announce_;
  std::mutex mutex_;
  std::vector<Hint> hints_;
  size_t announced_ = 0;
};

/// Announces a read of a remote file. For a local one it does nothing, and returns null.
Hint will_read(const FileEntry& entry, Range bytes);
inline Hint will_read_footer(const FileEntry& entry) {
  return will_read(entry, {entry.size - 1, entry.size});
}

}  // namespace pq
