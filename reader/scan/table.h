#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reader/base/parallel.h"
#include "reader/base/ranges.h"
#include "reader/base/scan_stats.h"
#include "reader/column/page_directory.h"
#include "reader/filter/zone_map.h"
#include "reader/types/mapping.h"

namespace pq {

struct TableColumn {
  enum class Role : uint8_t { stored, partition, file_path, row_group_number };

  std::string name;
  SqlType type = SqlType::null;
  Role role = Role::stored;

  bool is_hidden() const { return role == Role::file_path || role == Role::row_group_number; }
};

/// Where one file's values of a column come from.
struct ColumnSource {
  enum class Origin : uint8_t { constant, row_group_number, leaf, json };

  Origin origin = Origin::constant;
  const Field* field = nullptr;  ///< Of `leaf` and `json`.
  Mapping mapping;               ///< Of `leaf`.
  OwnedValue constant;
};

struct TableFile {
  std::shared_ptr<const ParquetFile> file;
  std::vector<ColumnSource> sources;  ///< For each column of the table.
};

struct RowGroup {
  uint32_t file = 0;
  uint32_t index = 0;   ///< Within the file.
  uint64_t number = 0;  ///< Counted through all files.
  Range rows;           ///< Positions in the table.
  uint64_t first_rowid = 0;
};

struct ScanSettings {
  bool use_statistics = true;
  bool binary_as_text = false;
  Threads threads;
};

/// One version of some files, as a table.
///
/// It holds only the row groups that are selected and not empty. A row's *position* counts from 0
/// through those; its rowid counts from 1 through all row groups. Immutable but for `zones`.
class Table {
 public:
  /// `row_groups` selects by number.
  Table(std::vector<TableColumn> columns, std::vector<TableFile> files, const Ranges& row_groups,
        ScanSettings settings, std::shared_ptr<ScanStats> stats);

  const std::vector<TableColumn>& columns() const { return columns_; }
  const std::vector<TableFile>& files() const { return files_; }
  const std::vector<RowGroup>& groups() const { return groups_; }
  const ScanSettings& settings() const { return settings_; }
  ScanStats& stats() const { return *stats_; }
  uint64_t rows() const { return groups_.empty() ? 0 : groups_.back().rows.end; }

  const ColumnSource& source(const RowGroup& group, size_t column) const {
    return files_[group.file].sources[column];
  }
  ChunkSource chunk_source(const RowGroup& group, const Field& leaf) const;

  /// The value of a column that is the same throughout the group; empty for any other.
  std::optional<Value> constant(const RowGroup& group, size_t column) const;

  size_t group_of(uint64_t position) const;
  uint64_t rowid(uint64_t position) const;

  /// The position of the first row whose rowid is `rowid` or more.
  uint64_t position_from_rowid(uint64_t rowid) const;

  /// Conversions between sets of positions and of indexes into `groups()`.
  Ranges groups_touching(const Ranges& positions) const;
  Ranges rows_of(const Ranges& groups) const;

  /// A column's zone in each group. Built when first asked for, so workers must not call it.
  const ZoneMap& zones(size_t column) const;

  /// Whether the column's only text is the digits of integers that need more than 64 bits.
  bool has_only_wide_integer_text(size_t column) const { return only_wide_integer_text_[column]; }

 private:
  std::vector<TableColumn> columns_;
  std::vector<TableFile> files_;
  std::vector<RowGroup> groups_;
  ScanSettings settings_;
  std::shared_ptr<ScanStats> stats_;
  std::vector<bool> only_wide_integer_text_;
  mutable std::vector<std::unique_ptr<ZoneMap>> zones_;
};

}  // namespace pq
