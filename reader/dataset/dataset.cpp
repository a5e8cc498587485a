#include "reader/dataset/dataset.h"

#include "reader/dataset/folder_source.h"

namespace pq {

Dataset::Dataset(TableOptions options, std::shared_ptr<const Context> context,
                 std::shared_ptr<ScanStats> stats)
    : options_(std::move(options)),
      context_(std::move(context)),
      settings_{.row_groups = options_.row_groups,
                .use_statistics = options_.use_statistics,
                .threads = context_->threads(options_.threads),
                .stats = std::move(stats)} {
  options_.bases.resize(options_.paths.size(), usual_bases());
  for (size_t i = 0; i < options_.paths.size(); ++i) {
    paths_.emplace_back(options_.paths[i], options_.bases[i]);
  }
}

PathBases Dataset::bases() const {
  PathBases all;
  for (const PathResolver& path : paths_) all.push_back(path.bases());
  return all;
}

void Dataset::declare(std::vector<TableColumn> columns) {
  declared_ = std::move(columns);
  source_.reset();
  table_.reset();
  expire();
}

std::unique_ptr<SnapshotSource> Dataset::choose_source() {
  return std::make_unique<FolderSource>(paths_, options_, *context_);
}

const std::shared_ptr<LazyTable>& Dataset::refresh() {
  const auto now = std::chrono::steady_clock::now();
  if (last_look_ && now - *last_look_ < options_.refresh_interval) return table_;
  expire();
  if (!source_) source_ = choose_source();
  std::shared_ptr<const Snapshot> snapshot = source_->look(declared_);
  if (!table_ || &table_->snapshot() != snapshot.get()) {
    table_ = std::make_shared<LazyTable>(std::move(snapshot), settings_);
  }
  last_look_ = now;
  return table_;
}

std::shared_ptr<const Table> open_whole_table(TableOptions options,
                                              const std::shared_ptr<const Context>& context) {
  return Dataset(std::move(options), context).refresh()->whole(context->interrupt());
}

}  // namespace pq
