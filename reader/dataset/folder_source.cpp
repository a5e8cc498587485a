#include "reader/dataset/folder_source.h"

namespace pq {
namespace {

class OpenFile final : public SnapshotFile {
 public:
  explicit OpenFile(TableFile file) : SnapshotFile(std::move(file)) {}

  const std::string& path() const override { return opened().file->entry().path; }
  std::optional<uint64_t> rows() const override { return opened().file->footer().total_rows(); }
  Zone zone(size_t /*column*/, ZoneText& /*text*/) const override { return {}; }

 private:
  TableFile open() const override { return opened(); }
};

}  // namespace

SnapshotFiles snapshot_files(std::span<const TableColumn> columns, const DatasetFiles& files,
                             const TableOptions& options) {
  SnapshotFiles bound;
  bound.reserve(files.size());
  for (TableFile& file : bind_columns(columns, files, options)) {
    bound.push_back(std::make_shared<OpenFile>(std::move(file)));
  }
  return bound;
}

std::shared_ptr<const SnapshotFile> FolderSource::already_open(const FileEntry& entry) const {
  const auto found = std::partition_point(listed_.begin(), listed_.end(), [&](const ListedFile& f) {
    return f.entry.path < entry.path;
  });
  if (found == listed_.end() || found->entry != entry) return nullptr;
  return snapshot_->files()[static_cast<size_t>(found - listed_.begin())];
}

std::shared_ptr<const Snapshot> FolderSource::look(std::span<const TableColumn> declared) {
  std::vector<ListedFile> listed = list_files(
      paths_, context_, [this](const FileEntry& entry) { return already_open(entry) != nullptr; });
  if (snapshot_ && listed == listed_) return snapshot_;

  SnapshotFiles files(listed.size());
  std::vector<size_t> unread;
  for (size_t i = 0; i < listed.size(); ++i) {
    files[i] = already_open(listed[i].entry);
    if (!files[i]) unread.push_back(i);
  }
  DatasetFiles read(unread.size());
  parallel_for(unread.size(), threads_for_footers(context_.threads(options_.threads), read.size()),
               context_.interrupt(), [&](size_t next) {
                 const ListedFile& file = listed[unread[next]];
                 read[next] = std::make_shared<DatasetFile>(ParquetFile::open(file.entry),
                                                            file.folders, options_);
               });

  std::vector<TableColumn> columns =
      snapshot_ ? snapshot_->columns() : settle_columns(merge_columns(read, options_), declared);
  SnapshotFiles bound = snapshot_files(columns, read, options_);
  for (size_t i = 0; i < unread.size(); ++i) files[unread[i]] = std::move(bound[i]);
  snapshot_ = std::make_shared<Snapshot>(std::move(columns), std::move(files));
  listed_ = std::move(listed);
  return snapshot_;
}

}  // namespace pq
