#include "reader/scan/table.h"

#include <algorithm>

#include "reader/filter/trust.h"

namespace pq {

using Origin = ColumnSource::Origin;

Table::Table(std::vector<TableColumn> columns, std::vector<TableFile> files,
             const Ranges& row_groups, ScanSettings settings, std::shared_ptr<ScanStats> stats)
    : columns_(std::move(columns)),
      files_(std::move(files)),
      settings_(settings),
      stats_(std::move(stats)),
      only_wide_integer_text_(columns_.size(), true),
      zones_(columns_.size()) {
  uint64_t number = 0;
  uint64_t rowid = 1;
  for (uint32_t file = 0; file < files_.size(); ++file) {
    const Footer& footer = files_[file].file->footer();
    if (footer.total_rows() > max_rows - (rowid - 1)) {
      fail(ErrorKind::limit, quote(files_[file].file->entry().path),
           ": the table exceeds the limit of ", max_rows, " rows");
    }
    for (uint32_t index = 0; index < footer.row_group_count(); ++index, ++number) {
      const uint64_t count = footer.rows(index);
      if (count != 0 && row_groups.contains(number)) {
        groups_.push_back({file, index, number, {rows(), rows() + count}, rowid});
      }
      rowid += count;
    }
    for (size_t column = 0; column < columns_.size(); ++column) {
      const ColumnSource& source = files_[file].sources[column];
      const Kind kind = source.origin == Origin::leaf   ? source.mapping.sql_kind()
                        : source.origin == Origin::json ? Kind::text
                                                        : source.constant.view().kind;
      if (kind == Kind::text) only_wide_integer_text_[column] = false;
    }
  }
}

ChunkSource Table::chunk_source(const RowGroup& group, const Field& leaf) const {
  return {files_[group.file].file.get(), group.index, &leaf, stats_.get(),
          settings_.use_statistics};
}

std::optional<Value> Table::constant(const RowGroup& group, size_t column) const {
  const ColumnSource& from = source(group, column);
  if (from.origin == Origin::constant) return from.constant.view();
  if (from.origin != Origin::row_group_number) return std::nullopt;
  return Value::integer(static_cast<int64_t>(group.number));
}

size_t Table::group_of(uint64_t position) const {
  const auto found = std::partition_point(
      groups_.begin(), groups_.end(), [&](const RowGroup& g) { return g.rows.end <= position; });
  return static_cast<size_t>(found - groups_.begin());
}

uint64_t Table::rowid(uint64_t position) const {
  if (groups_.back().first_rowid == groups_.back().rows.begin + 1) return position + 1;
  const RowGroup& group = groups_[group_of(position)];
  return group.first_rowid + (position - group.rows.begin);
}

uint64_t Table::position_from_rowid(uint64_t rowid) const {
  const auto group = std::partition_point(groups_.begin(), groups_.end(), [&](const RowGroup& g) {
    return g.first_rowid + g.rows.size() <= rowid;
  });
  if (group == groups_.end()) return rows();
  return group->rows.begin + (std::max(rowid, group->first_rowid) - group->first_rowid);
}

Ranges Table::groups_touching(const Ranges& positions) const {
  Ranges out;
  for (const Range& range : positions) {
    if (range.begin >= rows()) break;
    out.add({group_of(range.begin), std::min(group_of(range.end - 1) + 1, groups_.size())});
  }
  return out;
}

Ranges Table::rows_of(const Ranges& groups) const {
  Ranges out;
  for (const Range& range : groups) {
    out.add({groups_[range.begin].rows.begin, groups_[range.end - 1].rows.end});
  }
  return out;
}

const ZoneMap& Table::zones(size_t column) const {
  if (zones_[column]) return *zones_[column];
  auto zones = std::make_unique<ZoneMap>();
  Trust trust;
  for (const RowGroup& group : groups_) {
    const ColumnSource& from = source(group, column);
    if (const std::optional<Value> value = constant(group, column)) {
      zones->add(Zone::of_constant(*value));
    } else if (from.origin == Origin::leaf && settings_.use_statistics) {
      const ChunkSource chunk = chunk_source(group, *from.field);
      located([&] { return chunk.file->place(*from.field, group.index); },
              [&] {
                const ColumnChunk metadata =
                    chunk.file->footer().chunk(group.index, from.field->first_leaf);
                zones->add(trust.chunk_zone(chunk, metadata, from.mapping));
              });
    } else {
      zones->add({});
    }
  }
  zones->finish();
  zones_[column] = std::move(zones);
  return *zones_[column];
}

}  // namespace pq
