#include "reader/dataset/dataset.h"

#include <algorithm>

#include "reader/base/parallel.h"

namespace pq {
namespace {

// Reading this many footers takes about as long as starting a thread.
constexpr size_t footers_per_thread = 16;

}  // namespace

Dataset::Dataset(TableOptions options, std::shared_ptr<const Context> context,
                 std::shared_ptr<ScanStats> stats)
    : options_(std::move(options)),
      context_(std::move(context)),
      settings_{options_.use_statistics, options_.mapping.binary_as_text,
                context_->threads(options_.threads)},
      stats_(std::move(stats)) {
  for (const std::string& path : options_.paths)
    paths_.emplace_back(path, usual_bases(options_.fallback_folder));
  refresh();
}

std::shared_ptr<const DatasetFile> Dataset::already_open(const FileEntry& entry) const {
  const auto found = std::partition_point(listed_.begin(), listed_.end(), [&](const ListedFile& f) {
    return f.entry.path < entry.path;
  });
  if (found == listed_.end() || found->entry != entry) return nullptr;
  return files_[static_cast<size_t>(found - listed_.begin())];
}

void Dataset::refresh() {
  std::vector<ListedFile> listed = list_files(
      paths_, *context_, [this](const FileEntry& entry) { return already_open(entry) != nullptr; });
  if (listed == listed_) return;

  DatasetFiles files(listed.size());
  std::vector<size_t> unread;
  for (size_t i = 0; i < listed.size(); ++i) {
    files[i] = already_open(listed[i].entry);
    if (!files[i]) unread.push_back(i);
  }
  const Threads threads = settings_.threads.at_most(unread.size() / footers_per_thread);
  parallel_for(unread.size(), threads, context_->interrupt(), [&](size_t next) {
    const ListedFile& file = listed[unread[next]];
    files[unread[next]] =
        std::make_shared<DatasetFile>(ParquetFile::open(file.entry), file.folders, options_);
  });

  if (columns_.empty()) columns_ = merge_columns(files, options_);
  table_ = std::make_shared<Table>(columns_, bind_columns(columns_, files, options_),
                                   options_.row_groups, settings_, stats_);
  listed_ = std::move(listed);
  files_ = std::move(files);
}

}  // namespace pq
