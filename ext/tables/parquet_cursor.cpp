#include "ext/tables/parquet_cursor.h"

#include "ext/planning/parquet_planner.h"
#include "reader/filter/stored_intervals.h"

namespace pq::ext {
namespace {

Ranges positions_of_rowids(const Table& table, const ValueSet& rowids) {
  Ranges positions;
  for (const IntegerInterval& interval : integers_in(rowids, nullptr)) {
    if (interval.high < 1) continue;
    positions.add(
        {table.position_from_rowid(static_cast<uint64_t>(std::max<int64_t>(interval.low, 1))),
         table.position_from_rowid(static_cast<uint64_t>(interval.high) + 1)});
  }
  return positions;
}

// A negative LIMIT means none, and a negative OFFSET 0.
std::optional<uint64_t> count_argument(sqlite3_value** arguments, int index) {
  const int64_t count = index >= 0 ? sqlite3_value_int64(arguments[index]) : -1;
  return count >= 0 ? std::optional(static_cast<uint64_t>(count)) : std::nullopt;
}

}  // namespace

ParquetCursor::~ParquetCursor() {
  end_scan();
  if (is_last_cursor()) access_->cache().release_file();
}

void ParquetCursor::end_scan() {
  table().totals().rows_returned += std::min(row_ + 1, row_count_) - first_row_;
  row_ = row_count_ = first_row_ = cell_count_ = 0;
  source_.reset();
}

void ParquetCursor::constrain(Query& query, sqlite3_value** arguments) const {
  const Table& data = access_->table();
  for (const Plan::Constraint& constraint : plan_.constraints) {
    const bool is_rowid = constraint.column == Plan::rowid;
    const auto column = static_cast<size_t>(constraint.column);
    ColumnClass column_class =
        is_rowid ? ColumnClass::numeric : class_of(data.columns()[column].type);
    if (column_class == ColumnClass::untyped && data.has_only_wide_integer_text(column)) {
      column_class = ColumnClass::wide_integer;
    }
    Predicate predicate = make_predicate(table().connection(), constraint.op, constraint.is_exact,
                                         column_class, arguments[constraint.argument]);
    if (is_rowid) {
      query.rows = query.rows.intersect(positions_of_rowids(data, predicate.values));
    } else if (!predicate.values.is_everything()) {
      add_filter(query.filters, column, std::move(predicate));
    }
  }
}

void ParquetCursor::filter(const char* stored_plan, sqlite3_value** arguments, ScanRole role) {
  end_scan();
  if (stored_plan != stored_plan_) {
    plan_ = Plan::parse(stored_plan);
    planned_query_ = query_of(plan_, access_->table());
    stored_plan_ = stored_plan;
  }
  Query query = planned_query_;
  query.is_repeated = role == ScanRole::repeated;
  constrain(query, arguments);
  const uint64_t offset = count_argument(arguments, plan_.offset_argument).value_or(0);
  if (const auto limit = count_argument(arguments, plan_.limit_argument))
    query.limit = *limit + offset;
  if (!plan_.enforces_offset) query.offset = offset;
  uint64_t unskipped = plan_.enforces_offset ? offset : 0;
  if (unskipped != 0) unskipped = access_->skip_by_position(query, unskipped);
  if (role == ScanRole::first_of_write) access_->rehearse(query, table().connection().interrupt());

  source_ = access_->open(std::move(query), table().connection().interrupt());
  load_batch();
  skip_rows(unskipped);
}

void ParquetCursor::skip_rows(uint64_t count) {
  while (count != 0 && count >= row_count_ && !eof()) {
    count -= row_count_;
    table().connection().interrupt().check();
    load_batch();
  }
  if (!eof()) row_ = first_row_ = count;
}

void ParquetCursor::load_batch() {
  row_ = row_count_ = first_row_ = cell_count_ = 0;
  if (!source_->next(batch_)) return source_.reset();
  if (cells_.size() < batch_.columns.size()) cells_.resize(batch_.columns.size());
  cell_count_ = batch_.columns.size();
  for (size_t index = 0; index < cell_count_; ++index) {
    const Vector& values = batch_.columns[index];
    const Vector& flat = values.dictionary ? *values.dictionary : values;
    cells_[index] = values.size() == 0
                        ? Cells()
                        : Cells{flat.kind, flat.kinds.empty() ? nullptr : flat.kinds.data(),
                                values.dictionary ? values.codes.data() : nullptr,
                                flat.words.data(), flat.has_embedded_nul ? nullptr : flat.base()};
  }
  row_count_ = batch_.rows;
}

void ParquetCursor::locate() {
  table().totals().rows_returned += row_ - first_row_;
  source_->locate(row_);
  load_batch();
  if (eof()) fail(ErrorKind::io, "a file changed while it was being read");
}

int ParquetCursor::next_batch() noexcept {
  table().totals().rows_returned += row_count_ - first_row_;
  return table().guard([&] {
    if (source_) load_batch();
  });
}

int ParquetCursor::other_column(sqlite3_context* context, size_t index) noexcept {
  // SQLite reads the columns of a cursor at its end for the NULL row of some outer joins.
  if (eof()) return SQLITE_OK;
  return table().guard([&] {
    if (!batch_.has(index) && batch_.lacks_positions) locate();
    if (batch_.has(index)) return set_result(context, batch_.columns[index].at(row_));
    source_->want(index);
    set_result(context, access_->cache().value(index, batch_.position(row_), scratch_));
  });
}

}  // namespace pq::ext
