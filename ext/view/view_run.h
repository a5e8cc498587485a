#pragma once

#include "ext/view/kept_rows.h"
#include "ext/view/view_table.h"
#include "reader/base/vector.h"

namespace pq::ext {

/// A view's rows as one mention of it in a statement sees them. The first scan takes them as they
/// come and records them, since nothing says whether another will follow. Others use `KeptRows`.
class ViewRun {
 public:
  explicit ViewRun(ViewTable& view) : view_(view), files_(view.connection().db()) {}

  /// Goes before the first row that may match the key.
  void find(const ViewKey& key, sqlite3_value** arguments);
  /// Moves to the next row, or returns false at the end.
  bool next();

  Value column(size_t index) const {
    return kept_ ? kept_->column(places_[index]) : rows_->column(places_[index]);
  }
  /// A row has the same one in every scan, which a RIGHT JOIN relies on.
  int64_t rowid() {
    gave_rowid_ = true;
    return kept_ ? kept_->rowid() : streamed_rows_;
  }

 private:
  void start_select();
  void record_row();
  void keep_rows();

  ViewTable& view_;
  HeldFiles files_;
  bool has_scanned_ = false;
  bool gave_rowid_ = false;
  std::vector<size_t> places_;
  size_t column_count_ = 0;
  std::unique_ptr<ViewRows> rows_;  // Null once it has given its last row.
  int64_t streamed_rows_ = 0;
  std::optional<Vector> record_;  // The streamed values, row by row, unless they were too many.
  std::unique_ptr<KeptRows> kept_;
};

}  // namespace pq::ext
