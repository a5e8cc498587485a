#pragma once

#include <memory>
#include <optional>

#include "reader/scan/scan_request.h"

namespace pq {

/// A snapshot's `Table`, which grows as queries need more of its footers. Not thread-safe.
class LazyTable {
 public:
  LazyTable(std::shared_ptr<const Snapshot> snapshot, ScanSettings settings);

  const Snapshot& snapshot() const { return *snapshot_; }
  /// The table if it holds every file, and otherwise its outline. Reads nothing.
  const Table& overview();
  bool is_whole() const { return table_->holds_every_file(); }

  /// The files, by index, that may hold a row with one of `rowids` that passes `filters`.
  Ranges files_for(const Filters& filters, const Ranges& rowids);
  /// A table that holds at least these files. Those that it opens are read in parallel.
  const std::shared_ptr<const Table>& holding(const Ranges& files, const Interrupt& interrupt);
  const std::shared_ptr<const Table>& whole(const Interrupt& interrupt) {
    return holding(Ranges::all(), interrupt);
  }

 private:
  const Table& outline();

  std::shared_ptr<const Snapshot> snapshot_;
  std::shared_ptr<const Table> table_;
  std::optional<Table> outline_;
};

}  // namespace pq
