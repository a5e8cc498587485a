#include "reader/scan/lazy_table.h"

#include "reader/io/hint_window.h"

namespace pq {

LazyTable::LazyTable(std::shared_ptr<const Snapshot> snapshot, ScanSettings settings)
    : snapshot_(std::move(snapshot)),
      table_(std::make_shared<Table>(snapshot_, std::move(settings))) {}

const Table& LazyTable::outline() {
  if (!outline_) outline_ = Table::outline(snapshot_, table_->settings());
  return *outline_;
}

const Table& LazyTable::overview() { return is_whole() ? *table_ : outline(); }

Ranges LazyTable::files_for(const Filters& filters, const Ranges& rowids) {
  const Table& files = outline();
  uint64_t ignored = 0;
  const Ranges rows = prune_row_groups(files, filters, Ranges::all(), ignored);
  Ranges kept;
  for (const Range& range : files.groups_touching(rows)) {
    for (const RowGroup& group : std::span(&files.groups()[range.begin], range.size())) {
      if (rowids.overlaps(snapshot_->rowids(group.file))) kept.add({group.file, group.file + 1});
    }
  }
  return kept;
}

const std::shared_ptr<const Table>& LazyTable::holding(const Ranges& files,
                                                       const Interrupt& interrupt) {
  if (is_whole()) return table_;
  std::vector<const SnapshotFile*> missing;
  for (const Range& range : files.intersect(Range{0, snapshot_->files().size()})) {
    for (size_t file = range.begin; file < range.end; ++file) {
      if (table_->files()[file] == nullptr) missing.push_back(snapshot_->files()[file].get());
    }
  }
  if (missing.empty()) return table_;
  const ScanSettings& settings = table_->settings();
  HintWindow hints(missing.size(), [&](size_t index) { return missing[index]->will_open(); });
  parallel_for(missing.size(), threads_for_footers(settings.threads, missing.size()), interrupt,
               [&](size_t index) {
                 const Hint hint = hints.reach(index);
                 missing[index]->opened();
               });
  table_ = std::make_shared<Table>(snapshot_, settings);
  return table_;
}

}  // namespace pq
