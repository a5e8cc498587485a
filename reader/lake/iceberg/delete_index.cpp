#include "reader/lake/iceberg/delete_index.h"

namespace pq::iceberg {

using Content = ManifestEntry::Content;

DeleteIndex::DeleteIndex(const ManifestEntries& deletes, std::vector<LakeField> schemas,
                         std::shared_ptr<const TableFolder> folder)
    : schemas_(std::move(schemas)), folder_(std::move(folder)) {
  for (const std::shared_ptr<const ManifestEntry>& entry : deletes) {
    if (entry->content() == Content::equality_deletes) {
      const auto [group, is_new] =
          equalities_[entry->partition()].try_emplace(entry->scope().equality_ids, entry, schemas_);
      if (!is_new) group->second.add(entry);
    } else if (const std::string_view file = PositionDeletes(entry).only_data_file();
               !file.empty()) {
      positions_by_file_[file].emplace_back(entry);
    } else {
      positions_by_partition_[entry->partition()].emplace_back(entry);
    }
  }
}

std::vector<const PositionDeletes*> DeleteIndex::positions_for(const ManifestEntry& data) const {
  std::vector<const PositionDeletes*> files;
  std::vector<const PositionDeletes*> vectors;
  const auto collect = [&](const PositionLists& lists, std::string_view key) {
    const auto found = lists.find(key);
    if (found == lists.end()) return;
    for (const PositionDeletes& deletes : found->second) {
      if (!deletes.may_concern(data)) continue;
      (deletes.entry().content() == Content::deletion_vector ? vectors : files).push_back(&deletes);
    }
  };
  collect(positions_by_file_, data.recorded_path());
  // A vector includes all earlier position deletes.
  if (!vectors.empty()) return vectors;
  collect(positions_by_partition_, data.partition());
  return files;
}

std::vector<const EqualityDeletes*> DeleteIndex::equalities_for(const ManifestEntry& data) const {
  std::vector<const EqualityDeletes*> groups;
  const auto collect = [&](std::string_view partition) {
    const auto found = equalities_.find(partition);
    if (found == equalities_.end()) return;
    for (const auto& [ids, deletes] : found->second) {
      if (deletes.may_concern(data)) groups.push_back(&deletes);
    }
  };
  collect(data.partition());
  // Unpartitioned ones concern every partition.
  if (!data.partition().empty()) collect("");
  return groups;
}

bool DeleteIndex::may_concern(const ManifestEntry& data) const {
  // Searching a partition's delete files for each of its data files is left until they are opened.
  return positions_by_file_.contains(data.recorded_path()) ||
         positions_by_partition_.contains(data.partition()) || !equalities_for(data).empty();
}

Ranges DeleteIndex::deleted_rows(const ManifestEntry& data,
                                 const std::shared_ptr<const ParquetFile>& file) const {
  std::vector<Range> all;
  const auto add = [&](const Ranges& rows) { all.insert(all.end(), rows.begin(), rows.end()); };
  for (const PositionDeletes* deletes : positions_for(data)) add(deletes->rows_of(data, *folder_));
  for (const EqualityDeletes* deletes : equalities_for(data)) {
    add(deletes->rows_of(data, file, *folder_));
  }
  return Ranges::merged(std::move(all));
}

}  // namespace pq::iceberg
