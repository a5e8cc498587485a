#include "ext/view/view_cursor.h"

namespace pq::ext {

ViewCursor::ViewCursor(ViewTable& view)
    : sqlite3_vtab_cursor{&view}, work_(view.connection().interrupt_watch()) {
  view.cursors().push_back(this);
}

ViewCursor::~ViewCursor() {
  // Before 3.51.1, each run of a correlated subquery opens a new cursor and then closes the old.
  ViewCursor& newest = *view().cursors().back();
  if (newest.scans_ == 0 && sqlite3_libversion_number() < 3051001) {
    newest.scans_ = scans_;
    newest.kept_ = kept_;
  }
  std::erase(view().cursors(), this);
}

void ViewCursor::filter() {
  row_ = 0;
  if (++scans_ == 2) try_keeping();
  if (!kept_) start();
}

void ViewCursor::start() {
  rows_.reset();
  {
    const ViewTable::Work work(view());
    rows_ = view().prepare_rows();
  }
  places_ = find_columns(view().definition(), rows_->column_names());
  advance();
}

void ViewCursor::advance() {
  const ViewTable::Work work(view());
  if (!rows_->next()) rows_.reset();
}

void ViewCursor::next() {
  ++row_;
  if (!kept_) advance();
}

void ViewCursor::try_keeping() {
  auto kept = std::make_shared<KeptRows>(view().connection().context()->budget(std::nullopt));
  const size_t max_bytes = kept->budget->available() / 4;
  size_t bytes = 0;
  for (start(); rows_; advance(), ++kept->rows) {
    kept->columns.resize(places_.size());
    for (size_t i = 0; i < places_.size(); ++i) {
      const Value value = column(i);
      kept->columns[i].append(value);
      bytes += sizeof(int64_t) + value.bytes.size();
    }
    if (bytes > max_bytes) return;
  }
  kept->reservation.resize(bytes);
  kept_ = std::move(kept);
}

}  // namespace pq::ext
