#include "ext/tables/file_table.h"

#include <algorithm>

namespace pq::ext {

FileTable::FileTable(const TableArguments& arguments)
    : sqlite3_vtab{}, connection_(arguments.connection) {
  totals_.name = arguments.name;
  connection_->tables().push_back(&totals_);
}

FileTable::~FileTable() { std::erase(connection_->tables(), &totals_); }

FileCursor* FileTable::cursor_of_statement(uint64_t statement) const {
  for (FileCursor* cursor : cursors_) {
    if (cursor->statement_ == statement) return cursor;
  }
  return nullptr;
}

FileCursor::FileCursor(FileTable& table, uint64_t statement)
    : sqlite3_vtab_cursor{&table}, statement_(statement) {
  table.cursors_.push_back(this);
}

FileCursor::~FileCursor() {
  std::vector<FileCursor*>& cursors = table().cursors_;
  // Before 3.51.1, a correlated subquery opens a new cursor and then closes the old one.
  FileCursor& newest = *cursors.back();
  if (has_scanned_ && !newest.has_scanned_) newest.replaces_another_ = true;
  std::erase(cursors, this);
}

bool FileCursor::start_scan() { return std::exchange(has_scanned_, true) || replaces_another_; }

void declare_table(sqlite3* db, const std::string& sql) {
  const int code = sqlite3_declare_vtab(db, sql.c_str());
  if (code == SQLITE_NOMEM) throw std::bad_alloc();
  if (code != SQLITE_OK)
    fail(ErrorKind::usage, "SQLite refuses the table's columns: ", sqlite3_errmsg(db));
}

}  // namespace pq::ext
