#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ext/host/sqlite.h"
#include "ext/host/write_watch.h"
#include "reader/base/interrupt.h"
#include "reader/base/scan_stats.h"
#include "reader/context/context.h"

namespace pq::ext {

/// A row of `parquet_scan_stats`.
struct TableTotals {
  std::string name;
  std::shared_ptr<ScanStats> stats = std::make_shared<ScanStats>();
  uint64_t rows_returned = 0;
};

/// What the module's tables and functions share within one SQLite connection.
class Connection {
 public:
  /// Loading the module again finds the same object, and so cannot lift a restriction.
  static std::shared_ptr<Connection> of(sqlite3* db);

  explicit Connection(sqlite3* db);

  sqlite3* db() const { return db_; }
  const std::shared_ptr<Context>& context() const { return context_; }
  const Interrupt& interrupt() const { return context_->interrupt(); }
  WriteWatch& writes() { return writes_; }
  std::vector<TableTotals*>& tables() { return tables_; }

  /// The folder of a schema's database file; empty if it has none.
  std::string folder_of(const char* schema) const;

  /// False in a UTF-16 database, and if it cannot be found out.
  bool text_is_utf8();

  /// Whether SQLite's own `like` or `glob` is the only function of that name.
  bool has_builtin(std::string_view function) const;

  /// Tells the runs of statements apart: it is the same at two moments only if the same runs of
  /// the same statements are active.
  uint64_t active_statements() const;

  /// Whether a statement that reads tables is being compiled, as opposed to DROP or a pragma.
  bool is_compiling_query() const;

 private:
  sqlite3* db_;
  std::shared_ptr<Context> context_;
  WriteWatch writes_;
  std::vector<TableTotals*> tables_;
  std::optional<bool> text_is_utf8_;
};

/// A copy of `connection` for SQLite to keep as client data, and the functions to use with it.
void* share(const std::shared_ptr<Connection>& connection);
const std::shared_ptr<Connection>& shared_connection(void* client_data);
void release_shared_connection(void* client_data);

}  // namespace pq::ext
