#include "reader/scan/snapshot.h"

namespace pq {
namespace {

// Two million such files still have rowids that a double, and so JavaScript, holds exactly.
constexpr uint64_t rowids_for_unknown_size = uint64_t{1} << 32;

}  // namespace

const TableFile& SnapshotFile::opened() const {
  if (is_open_) return opened_;
  const std::lock_guard lock(mutex_);
  if (is_open_) return opened_;
  TableFile file = open();
  const uint64_t stored = file.file->footer().total_rows();
  if (rows() && *rows() != stored) {
    fail(ErrorKind::corrupt, quote(path()), ": the file has ", stored,
         " rows, where its table records ", *rows());
  }
  if (!rows() && stored > rowids_for_unknown_size) {
    fail(ErrorKind::limit, quote(path()), ": a file whose rows its table does not count exceeds ",
         "the limit of ", rowids_for_unknown_size, " rows");
  }
  opened_ = std::move(file);
  is_open_ = true;
  return opened_;
}

Snapshot::Snapshot(std::vector<TableColumn> columns, SnapshotFiles files, size_t skipped_files)
    : columns_(std::move(columns)), files_(std::move(files)), skipped_files_(skipped_files) {
  first_rowids_.reserve(files_.size() + 1);
  first_rowids_.push_back(1);
  for (const auto& file : files_) {
    const uint64_t rows = file->rows().value_or(rowids_for_unknown_size);
    if (rows > max_rows - (first_rowids_.back() - 1)) {
      fail(ErrorKind::limit, quote(file->path()), ": the table exceeds the limit of ", max_rows,
           " rows");
    }
    first_rowids_.push_back(first_rowids_.back() + rows);
  }
}

uint64_t Snapshot::row_groups_before(size_t file) const {
  const std::lock_guard lock(mutex_);
  while (row_groups_before_.size() <= file) {
    const TableFile& next = files_[row_groups_before_.size() - 1]->opened();
    row_groups_before_.push_back(row_groups_before_.back() + next.file->footer().row_group_count());
  }
  return row_groups_before_[file];
}

}  // namespace pq
