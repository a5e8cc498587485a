#include "reader/lake/iceberg/position_deletes.h"

#include "reader/lake/deletion_vector.h"
#include "reader/lake/read_columns.h"

namespace pq::iceberg {
namespace {

// The reserved id of the column `file_path`.
constexpr int32_t file_path_id = 2147483546;

}  // namespace

PositionDeletes::PositionDeletes(std::shared_ptr<const ManifestEntry> entry)
    : entry_(std::move(entry)), path_bounds_(entry_->bounds(file_path_id)) {}

std::string_view PositionDeletes::only_data_file() const {
  if (path_bounds_ && path_bounds_->first == path_bounds_->second &&
      entry_->scope().data_file.empty()) {
    return path_bounds_->first;
  }
  return entry_->scope().data_file;
}

bool PositionDeletes::may_concern(const ManifestEntry& data) const {
  if (data.sequence_number() > entry_->sequence_number()) return false;
  const std::string_view path = data.recorded_path();
  return !only_data_file().empty() || !path_bounds_ ||
         (path >= path_bounds_->first && path <= path_bounds_->second);
}

Ranges PositionDeletes::rows_of(const ManifestEntry& data, const TableFolder& folder) const {
  if (entry_->content() == ManifestEntry::Content::deletion_vector) {
    const Range bytes = entry_->scope().vector_bytes;
    return read_deletion_vector(folder.find(entry_->place()), bytes.begin, bytes.size(),
                                *entry_->rows());
  }
  const std::lock_guard lock(mutex_);
  if (!rows_) rows_ = read(folder.find(entry_->place()));
  const auto found = rows_->find(data.recorded_path());
  return found != rows_->end() ? found->second : Ranges();
}

PositionDeletes::RowsByFile PositionDeletes::read(const FileEntry& source) const {
  const std::shared_ptr<const ParquetFile> file = open_delete_file(source, *entry_);
  const Field& root = file->schema().root();
  std::unordered_map<std::string, std::vector<Range>> listed;
  // Rows are sorted by path, so the last one's list mostly serves.
  std::pair<const std::string, std::vector<Range>>* last = nullptr;
  const auto add_rows = [&](const Batch& batch) {
    for (size_t row = 0; row < batch.rows; ++row) {
      const Value path = batch.columns[0].at(row);
      const Value position = batch.columns[1].at(row);
      if (!has_bytes(path.kind) || position.kind != Kind::integer || position.word < 0) {
        corrupt("a position delete lacks its file_path or its pos");
      }
      if (last == nullptr || last->first != path.bytes) {
        last = &*listed.try_emplace(std::string(path.bytes)).first;
      }
      const auto start = static_cast<uint64_t>(position.word);
      last->second.push_back({start, start + 1});
    }
  };
  in_file(source.path, [&] {
    read_columns(file, {stored_source(root.child("file_path")), stored_source(root.child("pos"))},
                 add_rows);
  });
  RowsByFile rows;
  for (auto& [path, ranges] : listed) rows[path] = Ranges::merged(std::move(ranges));
  return rows;
}

std::shared_ptr<const ParquetFile> open_delete_file(const FileEntry& source,
                                                    const ManifestEntry& entry) {
  std::shared_ptr<const ParquetFile> file = ParquetFile::open(source);
  if (file->footer().total_rows() != *entry.rows()) {
    fail(ErrorKind::corrupt, quote(source.path), ": the file has ", file->footer().total_rows(),
         " rows, where its table records ", *entry.rows());
  }
  return file;
}

}  // namespace pq::iceberg
