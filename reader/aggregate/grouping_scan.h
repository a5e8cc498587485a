#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "reader/aggregate/group_table.h"
#include "reader/aggregate/stored_times.h"
#include "reader/scan/slicer.h"

namespace pq {

using GroupTables = std::vector<std::unique_ptr<GroupTable>>;

/// Scans a table on all its threads, each of which adds rows to a `GroupTable` of its own.
/// Only one thread may call it, and no other runs between calls.
class GroupingScan {
 public:
  /// `query` and `times` must outlive it.
  GroupingScan(std::shared_ptr<const Table> table, ScanRequest request, const AggregateQuery& query,
               const StoredTimes& times);
  GroupingScan(const GroupingScan&) = delete;
  GroupingScan& operator=(const GroupingScan&) = delete;
  ~GroupingScan();

  /// Goes on until the rows end or the groups take more than `max_bytes`, and hands those over.
  /// After an exception, the scan may only be destroyed.
  GroupTables run(size_t max_bytes, const Interrupt& interrupt);

  bool is_finished() const;

 private:
  class Scanner;

  /// Throws nothing. `between_steps` may.
  void work(const std::function<void()>& between_steps);
  Scanner* take_scanner();
  std::unique_ptr<SliceTask> next_slice();
  void note_failure();

  const AggregateQuery& query_;
  const StoredTimes& times_;
  std::shared_ptr<ScanPlan> plan_;
  size_t max_bytes_ = 0;
  std::atomic<size_t> bytes_ = 0;
  std::atomic<bool> must_stop_ = false;

  std::mutex mutex_;
  std::condition_variable worker_ended_;
  Slicer slicer_;
  bool has_slices_ = true;
  size_t working_ = 0;
  std::exception_ptr failure_;
  std::vector<std::unique_ptr<Scanner>> scanners_;
  size_t scanners_taken_ = 0;  // In this run.
};

}  // namespace pq
