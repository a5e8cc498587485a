#pragma once

#include <list>

#include "ext/host/connection.h"
#include "ext/host/scratch_database.h"
#include "ext/view/statements.h"
#include "ext/view/view_key.h"

namespace pq::ext {

/// All rows of one run of a view, for a statement to read many times, and a cursor over them.
class KeptRows {
 public:
  KeptRows(Connection& connection, size_t column_count);

  /// Adds the row whose values are `value_at(0)` and so on. Add all before the first `find`.
  template <class ValueAt>
  void add(const ValueAt& value_at) {
    for (size_t i = 0; i < column_count_; ++i)
      bind(insert_.get(), static_cast<int>(i) + 1, value_at(i));
    scratch_.step(insert_.get());
    ++row_count_;
  }

  /// Goes before the first row that may match the key, whatever the affinity of `arguments`.
  void find(const ViewKey& key, sqlite3_value** arguments);
  /// Moves to the next row, or returns false at the end.
  bool next();

  /// Counts from 1, in the order in which the view gave its rows.
  int64_t rowid() const { return rowid_; }
  Value column(size_t index) const { return column_value(row_, index); }

 private:
  struct Index {
    ViewKey key;
    Statement matches;  ///< Gives rowids. Its parameters are the key's arguments.
  };

  sqlite3_stmt* matches_for(const ViewKey& key);
  Statement build_index(const ViewKey& key);
  bool is_searchable(const ViewKeyPart& part);

  Connection& connection_;
  ScratchDatabase scratch_;
  size_t column_count_;
  int64_t row_count_ = 0;
  std::list<Index> indexes_;
  Statement insert_;
  Statement all_rows_;
  Statement row_at_;

  sqlite3_stmt* matches_ = nullptr;  // Null in a scan of all rows.
  sqlite3_stmt* row_ = nullptr;
  int64_t rowid_ = 0;
};

}  // namespace pq::ext
