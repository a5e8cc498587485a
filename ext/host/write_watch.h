#pragma once

#include <cstdint>
#include <optional>

#include "ext/host/sqlite.h"

namespace pq::ext {

/// Keeps a failed `INSERT ... SELECT` from leaving half of its rows behind.
///
/// Inside a transaction, SQLite can undo one statement only if it foresaw that the statement might
/// fail, and it does not foresee that of a virtual table. So such a scan is rehearsed first, to
/// meet any damage before a row is written; and an error that still comes later gets the one result
/// code for which SQLite undoes the statement if it can, and otherwise the transaction.
class WriteWatch {
 public:
  explicit WriteWatch(sqlite3* db) : db_(db) {}

  /// Whether a statement is writing inside a transaction.
  bool is_writing() const { return running_write().has_value(); }

  /// Call once a scan has begun to deliver rows.
  void note_delivery() { fed_write_ = running_write(); }

  /// The result code to report in place of `code`.
  int result_code(int code) const {
    return code == SQLITE_ERROR && fed_write_ && fed_write_ == running_write() ? SQLITE_FULL : code;
  }

 private:
  /// Tells one run of a writing statement from another.
  std::optional<uint64_t> running_write() const;

  sqlite3* db_;
  std::optional<uint64_t> fed_write_;
};

}  // namespace pq::ext
