#include "ext/view/view_run.h"

#include "ext/host/running_statements.h"
#include "reader/base/limits.h"

namespace pq::ext {
namespace {

constexpr size_t most_recorded_mib = 4;

}  // namespace

void ViewRun::find(const ViewKey& key, sqlite3_value** arguments) {
  if (!kept_) {
    const ViewTable::Work work(view_);
    const HeldFiles::Collecting collecting(files_, view_.connection().file_holder());
    if (!record_) start_select();
    // SQLite cannot see that a statement which writes may be changing the view's tables.
    if (has_scanned_ || !key.empty() || is_writing(view_.connection().db())) keep_rows();
    has_scanned_ = true;
  }
  if (kept_) kept_->find(key, arguments);
}

bool ViewRun::next() {
  if (kept_) return kept_->next();
  const ViewTable::Work work(view_);
  const HeldFiles::Collecting collecting(files_, view_.connection().file_holder());
  if (!rows_->next()) {
    rows_.reset();
    return false;
  }
  ++streamed_rows_;
  if (record_) record_row();
  return true;
}

void ViewRun::start_select() {
  // Running it again may give the rows in another order.
  if (gave_rowid_) {
    fail(ErrorKind::limit, "the view's rows take over ", most_recorded_mib,
         " MB, so a RIGHT or FULL JOIN, or a join that reads their rowid, needs an equality on one "
         "of the view's columns; or else copy the view into a table");
  }
  rows_.reset();
  rows_ = view_.prepare_rows();
  places_ = find_columns(view_.definition(), rows_->column_names());
  column_count_ = rows_->column_names().size();
  record_.emplace();
}

void ViewRun::record_row() {
  for (size_t i = 0; i < column_count_; ++i) record_->append(rows_->column(i));
  if (record_->used_bytes() <= most_recorded_mib * mib) return;
  if (!gave_rowid_) return record_.reset();
  keep_rows();
  kept_->find({}, nullptr);
  while (kept_->rowid() < streamed_rows_) kept_->next();
}

void ViewRun::keep_rows() {
  auto kept = std::make_unique<KeptRows>(view_.connection(), column_count_);
  for (size_t first = 0; first < record_->size(); first += column_count_)
    kept->add([&](size_t i) { return record_->at(first + i); });
  record_.reset();
  while (rows_ && rows_->next()) kept->add([&](size_t i) { return rows_->column(i); });
  rows_.reset();
  kept_ = std::move(kept);
}

}  // namespace pq::ext
