#pragma once

#include <memory>
#include <string>

#include "ext/host/sqlite.h"

namespace pq::ext {

/// A private connection, whose TEMP tables spill to wherever the host's would. Its failures are
/// thrown as `Error`s, since SQLITE_FULL or SQLITE_IOERR would undo the host's transaction.
/// Its statements must be destroyed before it is.
class ScratchDatabase {
 public:
  explicit ScratchDatabase(sqlite3* host);

  void execute(const std::string& sql);
  Statement prepare(const std::string& sql);
  /// Returns whether there is a row. If not, the statement is ready to run again.
  bool step(sqlite3_stmt* statement);

 private:
  struct Closer {
    void operator()(sqlite3* db) const { sqlite3_close(db); }
  };

  [[noreturn]] void throw_last_error() const;

  std::unique_ptr<sqlite3, Closer> db_;
};

}  // namespace pq::ext
