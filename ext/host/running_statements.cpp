#include "ext/host/running_statements.h"

#include <cstring>

namespace pq::ext {
namespace {

bool is_part_of_another(sqlite3_stmt* statement) {
  const char* sql = sqlite3_sql(statement);
  return sql != nullptr &&
         std::strncmp(sql, part_of_statement.data(), part_of_statement.size()) == 0;
}

}  // namespace

std::optional<RunningStatements> running_statements(sqlite3* db, size_t most_examined) {
  RunningStatements running;
  for (sqlite3_stmt* s = sqlite3_next_stmt(db, nullptr); s != nullptr;
       s = sqlite3_next_stmt(db, s)) {
    if (most_examined-- == 0) return std::nullopt;
    if (sqlite3_stmt_busy(s) == 0 || is_part_of_another(s)) continue;
    const auto run = static_cast<uint32_t>(sqlite3_stmt_status(s, SQLITE_STMTSTATUS_RUN, 0));
    running.digest = (running.digest + reinterpret_cast<uintptr_t>(s)) * hash_multiplier + run;
    ++running.count;
  }
  return running;
}

bool is_writing(sqlite3* db) {
  if (sqlite3_txn_state(db, nullptr) != SQLITE_TXN_WRITE) return false;
  for (sqlite3_stmt* s = sqlite3_next_stmt(db, nullptr); s != nullptr;
       s = sqlite3_next_stmt(db, s)) {
    if (sqlite3_stmt_busy(s) != 0 && sqlite3_stmt_readonly(s) == 0) return true;
  }
  return false;
}

bool is_writing_in_transaction(sqlite3* db) {
  return sqlite3_get_autocommit(db) == 0 && is_writing(db);
}

}  // namespace pq::ext
