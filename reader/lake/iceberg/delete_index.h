#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "reader/lake/iceberg/equality_deletes.h"
#include "reader/lake/iceberg/manifest.h"
#include "reader/lake/iceberg/position_deletes.h"

namespace pq::iceberg {

/// A snapshot's delete files, arranged by the data files that they concern. Thread-safe.
class DeleteIndex {
 public:
  /// `schemas` are all that the table has had; only equality deletes need them.
  DeleteIndex(const ManifestEntries& deletes, std::vector<LakeField> schemas,
              std::shared_ptr<const TableFolder> folder);

  /// False only if none of the file's rows can be deleted. It reads nothing.
  bool may_concern(const ManifestEntry& data) const;

  Ranges deleted_rows(const ManifestEntry& data,
                      const std::shared_ptr<const ParquetFile>& file) const;

 private:
  using PositionLists = std::unordered_map<std::string_view, std::list<PositionDeletes>>;

  std::vector<const PositionDeletes*> positions_for(const ManifestEntry& data) const;
  std::vector<const EqualityDeletes*> equalities_for(const ManifestEntry& data) const;

  std::vector<LakeField> schemas_;
  std::shared_ptr<const TableFolder> folder_;
  // The keys point into the entries.
  PositionLists positions_by_file_;
  PositionLists positions_by_partition_;
  std::unordered_map<std::string_view, std::map<std::vector<int32_t>, EqualityDeletes>> equalities_;
};

}  // namespace pq::iceberg
