#pragma once

// What the `parquet` and `hfile` modules share: a table over files that may change or vanish.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ext/host/connection.h"
#include "ext/host/sqlite.h"

namespace pq::ext {

class FileCursor;

/// Which of a statement's scans this is. The first of a write is rehearsed: see `WriteWatch`.
enum class ScanRole : uint8_t { first, first_of_write, repeated };

/// The arguments of xCreate and xConnect.
struct TableArguments {
  std::shared_ptr<Connection> connection;
  const char* schema;
  const char* name;
  std::vector<std::string_view> arguments;
  bool is_new;
};

class FileTable : public sqlite3_vtab {
 public:
  explicit FileTable(const TableArguments& arguments);
  FileTable(const FileTable&) = delete;
  FileTable& operator=(const FileTable&) = delete;
  virtual ~FileTable();

  Connection& connection() const { return *connection_; }
  TableTotals& totals() { return totals_; }

  /// The guard for the work of a scan.
  template <class Work>
  int guard(const Work& work) noexcept {
    const int code = guarded(&zErrMsg, work);
    return code == SQLITE_OK ? code : connection_->writes().result_code(code);
  }

  /// An open cursor of the running statement. Each statement sees the files as they were when its
  /// first cursor opened, even where SQLite opens another for each row of a correlated subquery.
  FileCursor* cursor_of_statement(uint64_t statement) const;

 private:
  friend class FileCursor;

  std::shared_ptr<Connection> connection_;
  TableTotals totals_;
  std::vector<FileCursor*> cursors_;  // Oldest first.
};

class FileCursor : public sqlite3_vtab_cursor {
 public:
  FileCursor(FileTable& table, uint64_t statement);
  FileCursor(const FileCursor&) = delete;
  FileCursor& operator=(const FileCursor&) = delete;
  ~FileCursor();

  FileTable& table() const { return *static_cast<FileTable*>(pVtab); }
  bool is_last_cursor() const { return table().cursors_.size() == 1; }

  /// Counts a call of xFilter, and returns whether this cursor, or the one that it replaces, has
  /// had one before.
  bool start_scan();

 private:
  friend class FileTable;

  uint64_t statement_;
  bool has_scanned_ = false;
  bool replaces_another_ = false;
};

/// The callbacks of a read-only module. `Table` has a constructor from `TableArguments`,
/// `best_index` and `open`; `Cursor` has `filter`, and `next`, `eof`, `column` and `rowid`, which
/// return result codes and are guarded on their slow paths only.
template <class Table, class Cursor>
constexpr sqlite3_module make_file_module() {
  constexpr auto connect = []<bool IsNew>(sqlite3* /*db*/, void* client_data, int argc,
                                          const char* const* argv, sqlite3_vtab** out,
                                          char** message) {
    return guarded(message, [&] {
      *out = new Table(
          {shared_connection(client_data), argv[1], argv[2], {argv + 3, argv + argc}, IsNew});
    });
  };
  using Connect = decltype(connect);
  sqlite3_module module{};
  module.iVersion = 1;
  module.xCreate = [](auto... arguments) {
    return Connect().template operator()<true>(arguments...);
  };
  module.xConnect = [](auto... arguments) {
    return Connect().template operator()<false>(arguments...);
  };
  module.xDisconnect = module.xDestroy = [](sqlite3_vtab* table) {
    sqlite3_free(table->zErrMsg);
    delete static_cast<Table*>(table);
    return SQLITE_OK;
  };
  module.xBestIndex = [](sqlite3_vtab* table, sqlite3_index_info* info) {
    return guarded(&table->zErrMsg, [&] { static_cast<Table*>(table)->best_index(*info); });
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** out) {
    return static_cast<Table*>(table)->guard(
        [&] { *out = static_cast<Table*>(table)->open().release(); });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int /*number*/, const char* plan, int /*argc*/,
                      sqlite3_value** argv) {
    Cursor& scan = *static_cast<Cursor*>(cursor);
    return scan.table().guard([&] {
      if (scan.start_scan()) return scan.filter(plan, argv, ScanRole::repeated);
      WriteWatch& writes = scan.table().connection().writes();
      scan.filter(plan, argv, writes.is_writing() ? ScanRole::first_of_write : ScanRole::first);
      writes.note_delivery();
    });
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) { return static_cast<Cursor*>(cursor)->next(); };
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return static_cast<Cursor*>(cursor)->eof() ? 1 : 0;
  };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
    return static_cast<Cursor*>(cursor)->column(context, static_cast<size_t>(column));
  };
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* out) {
    return static_cast<Cursor*>(cursor)->rowid(*out);
  };
  return module;
}

/// Throws SQLite's own message if it refuses the declaration.
void declare_table(sqlite3* db, const std::string& sql);

}  // namespace pq::ext
