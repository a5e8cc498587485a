#include "ext/view/view_cursor.h"

#include "ext/host/running_statements.h"

namespace pq::ext {

ViewCursor::ViewCursor(ViewTable& view)
    : sqlite3_vtab_cursor{&view}, work_(view.connection().interrupt_watch()) {
  view.cursors().push_back(this);
}

ViewCursor::~ViewCursor() {
  // Before 3.51.1, each run of a correlated subquery opens a new cursor and then closes the old.
  ViewCursor& newest = *view().cursors().back();
  if (has_scanned_ && !newest.has_scanned_ && sqlite3_libversion_number() < 3051001) {
    newest.has_scanned_ = true;
    newest.places_ = std::move(places_);
    newest.kept_ = std::move(kept_);
  }
  std::erase(view().cursors(), this);
}

void ViewCursor::filter(int key_number, sqlite3_value** arguments) {
  const ViewKey& key = view().key(key_number);
  has_row_ = false;
  // SQLite cannot see that a statement which writes may be changing the view's tables.
  if (!kept_) start(has_scanned_ || !key.empty() || is_writing(view().connection().db()));
  has_scanned_ = true;
  if (kept_) kept_->find(key, arguments);
  next();
}

void ViewCursor::start(bool keeps_rows) {
  rows_.reset();
  const ViewTable::Work work(view());
  std::unique_ptr<ViewRows> rows = view().prepare_rows();
  places_ = find_columns(view().definition(), rows->column_names());
  if (keeps_rows) {
    kept_ = std::make_unique<KeptRows>(view().connection(), *rows);
  } else {
    rows_ = std::move(rows);
  }
}

void ViewCursor::next() {
  if (kept_) {
    has_row_ = kept_->next();
    return;
  }
  const ViewTable::Work work(view());
  ++streamed_rows_;
  has_row_ = rows_->next();
  if (!has_row_) rows_.reset();
}

}  // namespace pq::ext
