#pragma once

#include "ext/view/vectorised_select.h"

namespace pq::ext {

/// One run of a view's SELECT: by the reader where it can be, and otherwise by SQLite.
class ViewRows {
 public:
  /// Prepares the SELECT, and so throws whatever error SQLite finds in it. `sql` must outlive this.
  ViewRows(Connection& connection, ResultsTables& tables, const std::string& sql);

  /// `vectorised`, or `by SQLite:` and the reason.
  const std::string& method() const { return method_; }
  const std::vector<std::string>& column_names() const { return column_names_; }

  /// Moves to the next row, or returns false at the end.
  bool next();
  Value column(size_t index) const { return column_value(statement_.get(), index); }

 private:
  bool start_vectorised();
  bool start_by_sqlite();
  Statement prepare_finish();

  Connection& connection_;
  std::string method_ = "vectorised";
  std::vector<std::string> column_names_;
  std::optional<VectorisedSelect> vectorised_;
  Statement original_;
  Statement statement_;  // Null until the first `next`.
};

}  // namespace pq::ext
