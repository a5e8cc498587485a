#include "ext/host/write_watch.h"

namespace pq::ext {

std::optional<uint64_t> WriteWatch::running_write() const {
  if (sqlite3_get_autocommit(db_) != 0 || sqlite3_txn_state(db_, nullptr) != SQLITE_TXN_WRITE) {
    return std::nullopt;
  }
  for (sqlite3_stmt* s = sqlite3_next_stmt(db_, nullptr); s != nullptr;
       s = sqlite3_next_stmt(db_, s)) {
    const char* sql =
        sqlite3_stmt_busy(s) != 0 && sqlite3_stmt_readonly(s) == 0 ? sqlite3_sql(s) : nullptr;
    // The count of changes grows as each statement ends.
    if (sql != nullptr)
      return hash(Value::text(sql)) + static_cast<uint64_t>(sqlite3_total_changes64(db_));
  }
  return std::nullopt;
}

}  // namespace pq::ext
