#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reader/lake/document/json.h"
#include "reader/lake/lake_log.h"

namespace pq::iceberg {

/// Finds the files that a table's metadata names, wherever the table now is. Thread-safe.
class Locations {
 public:
  Locations(std::shared_ptr<const TableFolder> folder, std::string_view recorded_root);

  const TableFolder& folder() const { return *folder_; }

  /// A path below the recorded root is taken to be below the table's folder.
  Place place_of(std::string_view recorded) const;
  FileEntry find(std::string_view recorded) const { return folder_->find(place_of(recorded)); }

 private:
  std::shared_ptr<const TableFolder> folder_;
  std::string root_;
  bool is_root_relative_;
};

struct PartitionSpec {
  /// For each of its fields: the id of the column, if the value is the column's own.
  std::vector<std::optional<int32_t>> identity_sources;
  bool is_partitioned = false;
};

/// One metadata file. Errors of its methods do not name it.
class Metadata {
 public:
  /// From plain or gzipped JSON.
  explicit Metadata(std::string_view bytes);

  std::string_view location() const { return json_.root()["location"].text(); }
  std::map<int64_t, PartitionSpec> partition_specs() const;

  /// Null if the table has no snapshot yet.
  Datum current_snapshot() const;
  /// Null if there is none.
  Datum snapshot(int64_t id) const;

  /// The schema that was current at `snapshot`, or for null the one that is now.
  Datum schema(Datum snapshot = {}) const;
  LakeField parse(Datum schema) const;
  /// Equal only for schemas that parse alike.
  std::string identity_of(Datum schema) const;
  /// Every schema, the newest first.
  std::vector<LakeField> all_schemas() const;

  /// The snapshots of every branch, oldest first.
  std::vector<Commit> history() const;

 private:
  std::string_view name_mapping() const;

  Json json_;
};

}  // namespace pq::iceberg
