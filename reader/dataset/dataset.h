#pragma once

#include <memory>
#include <vector>

#include "reader/dataset/columns.h"
#include "reader/dataset/listing.h"
#include "reader/dataset/table_options.h"

namespace pq {

/// The files that some paths refer to, which may come and go, under columns that stay fixed.
/// Not thread-safe.
class Dataset {
 public:
  /// Finds the files, reads their footers, and decides the columns.
  Dataset(TableOptions options, std::shared_ptr<const Context> context,
          std::shared_ptr<ScanStats> stats = std::make_shared<ScanStats>());

  const TableOptions& options() const { return options_; }
  const std::vector<TableColumn>& columns() const { return columns_; }

  /// The files as they were at the last successful look.
  const std::shared_ptr<const Table>& table() const { return table_; }

  /// Looks again. `table()` changes only if the files did, and only new footers are read.
  void refresh();

 private:
  std::shared_ptr<const DatasetFile> already_open(const FileEntry& entry) const;

  TableOptions options_;
  std::shared_ptr<const Context> context_;
  ScanSettings settings_;
  std::vector<PathResolver> paths_;
  std::shared_ptr<ScanStats> stats_;
  std::vector<TableColumn> columns_;

  std::vector<ListedFile> listed_;
  DatasetFiles files_;  // As `listed_`.
  std::shared_ptr<const Table> table_;
};

}  // namespace pq
