#pragma once

#include <memory>
#include <span>

#include "reader/scan/snapshot.h"

namespace pq {

/// Something that says which files a table has, such as a folder. Not thread-safe.
class SnapshotSource {
 public:
  SnapshotSource() = default;
  SnapshotSource(const SnapshotSource&) = delete;
  SnapshotSource& operator=(const SnapshotSource&) = delete;
  virtual ~SnapshotSource() = default;

  /// The files as they are now. The result is the same object for as long as nothing changes.
  ///
  /// The first call that succeeds fixes the columns: as `declared`, through `settle_columns`, or
  /// from the files if that is empty. A file that does not fit them is an error.
  virtual std::shared_ptr<const Snapshot> look(std::span<const TableColumn> declared) = 0;

  /// False for a lake table, whose log names its files.
  virtual bool lists_plain_files() const { return false; }
};

}  // namespace pq
