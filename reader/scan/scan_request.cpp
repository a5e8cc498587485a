#include "reader/scan/scan_request.h"

namespace pq {

void add_filter(Filters& filters, size_t column, Predicate predicate) {
  for (ColumnFilter& filter : filters) {
    if (filter.column == column) return filter.predicate.require(std::move(predicate));
  }
  filters.push_back({column, std::move(predicate)});
}

Ranges prune_row_groups(const Table& table, const Filters& filters, const Ranges& rows,
                        uint64_t& cost) {
  Ranges kept = rows.intersect(Range{0, table.rows()});
  // Partitions and paths come first, as they need no statistics to be parsed.
  for (const bool stored : {false, true}) {
    for (const ColumnFilter& filter : filters) {
      if (kept.empty()) return kept;
      if ((table.columns()[filter.column].role == TableColumn::Role::stored) != stored) continue;
      uint64_t tested = 0;
      Ranges groups = table.zones(filter.column).matching(filter.predicate.values, tested);
      cost += tested * costs::test_zone;
      if (!stored && !filter.predicate.is_plain()) {
        Ranges matching;
        for (const Range& range : groups) {
          for (uint64_t g = range.begin; g < range.end; ++g) {
            const Zone zone = table.zones(filter.column)[g];
            const bool is_constant = compare(zone.lower, zone.upper) == 0;
            if (!is_constant || filter.predicate.matches(zone.lower)) matching.add({g, g + 1});
          }
        }
        groups = std::move(matching);
      }
      kept = kept.intersect(table.rows_of(groups));
    }
  }
  return kept;
}

namespace {

void count_query(const Table& table, uint64_t files_kept, uint64_t groups_kept) {
  ScanStats& stats = table.stats();
  stats.scans.add(1);
  stats.files.add(table.files().size());
  stats.files_pruned.add(table.files().size() - files_kept);
  stats.files_skipped.add(table.snapshot().skipped_files());
  stats.row_groups.add(table.groups().size());
  stats.row_groups_pruned.add(table.groups().size() - groups_kept);
}

}  // namespace

void count_probe(const Table& table, bool found) {
  count_query(table, found ? 1 : 0, found ? 1 : 0);
}

void count_scan(const Table& table, const Ranges& rows) {
  // Most probes of a join stay within one row group.
  if (rows.size() == 1 && table.group_of(rows[0].begin) == table.group_of(rows[0].end - 1)) {
    return count_query(table, 1, 1);
  }
  const Ranges groups = table.groups_touching(rows);
  Ranges files;
  for (const Range& range : groups) {
    const RowGroup& first = table.groups()[range.begin];
    const RowGroup& last = table.groups()[range.end - 1];
    if (table.holds_every_file()) {
      files.add({first.file, last.file + 1});
      continue;
    }
    for (const RowGroup& group : std::span(&first, range.size())) {
      files.add({group.file, group.file + 1});
    }
  }
  count_query(table, files.count(), groups.count());
}

}  // namespace pq
