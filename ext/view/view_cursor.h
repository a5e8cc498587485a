#pragma once

#include "ext/view/kept_rows.h"
#include "ext/view/view_table.h"

namespace pq::ext {

/// Delivers a view's rows: as they come for a single scan, and otherwise from `KeptRows`.
class ViewCursor final : public sqlite3_vtab_cursor {
 public:
  explicit ViewCursor(ViewTable& view);
  ViewCursor(const ViewCursor&) = delete;
  ViewCursor& operator=(const ViewCursor&) = delete;
  ~ViewCursor();

  void filter(int key_number, sqlite3_value** arguments);
  void next();
  bool eof() const { return !has_row_; }
  Value column(size_t index) const {
    return kept_ ? kept_->column(places_[index]) : rows_->column(places_[index]);
  }
  int64_t rowid() const { return kept_ ? kept_->rowid() : streamed_rows_; }

 private:
  ViewTable& view() const { return *static_cast<ViewTable*>(pVtab); }
  void start(bool keeps_rows);

  InterruptWatch::Work work_;
  bool has_scanned_ = false;
  bool has_row_ = false;
  std::vector<size_t> places_;
  std::unique_ptr<KeptRows> kept_;
  std::unique_ptr<ViewRows> rows_;  // Null at the end, and if they are kept.
  int64_t streamed_rows_ = 0;
};

}  // namespace pq::ext
