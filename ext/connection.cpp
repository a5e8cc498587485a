#include "ext/connection.h"

#include <map>
#include <mutex>

#include "reader/base/text.h"

namespace pq::ext {
namespace {

// SQLite 3.40 lacks sqlite3_is_interrupted, but every version's tokenizer checks the flag.
bool is_interrupted(sqlite3* db) {
  sqlite3_stmt* nothing = nullptr;
  return sqlite3_prepare_v2(db, " ", -1, &nothing, nullptr) == SQLITE_INTERRUPT;
}

}  // namespace

std::shared_ptr<Connection> Connection::of(sqlite3* db) {
  static std::mutex mutex;
  static std::map<sqlite3*, std::weak_ptr<Connection>> known;
  const std::lock_guard lock(mutex);
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Connection> connection = known[db].lock();
  if (!connection) {
    connection = std::make_shared<Connection>(db);
    known[db] = connection;
  }
  return connection;
}

Connection::Connection(sqlite3* db) : db_(db), interrupt_([db] { return is_interrupted(db); }) {}

std::string Connection::folder_of(const char* schema) const {
  const char* file = sqlite3_db_filename(db_, schema);
  const std::string_view path = file != nullptr ? file : "";
  return path.starts_with('/') ? std::string(path.substr(0, path.rfind('/') + 1)) : "";
}

bool Connection::text_is_utf8() {
  if (text_is_utf8_) return *text_is_utf8_;
  const Statement probe = try_prepare(db_, "SELECT CAST('a' AS BLOB)");
  if (!probe || sqlite3_step(probe.get()) != SQLITE_ROW) return false;
  // Once it has a table, a connection keeps its encoding.
  text_is_utf8_ = sqlite3_column_bytes(probe.get(), 0) == 1;
  return *text_is_utf8_;
}

bool Connection::has_builtin(std::string_view function) const {
  const Statement list = try_prepare(db_, "PRAGMA function_list");
  if (!list) return false;
  bool found = false;
  int code = SQLITE_ROW;
  while ((code = sqlite3_step(list.get())) == SQLITE_ROW) {
    const auto* name = reinterpret_cast<const char*>(sqlite3_column_text(list.get(), 0));
    if (name == nullptr) return false;
    if (!equal_ignoring_case(name, function)) continue;
    if (sqlite3_column_int(list.get(), 1) == 0) return false;
    found = true;
  }
  return found && code == SQLITE_DONE;
}

uint64_t Connection::active_statements() const {
  uint64_t digest = 0;
  for (sqlite3_stmt* s = sqlite3_next_stmt(db_, nullptr); s != nullptr; s = sqlite3_next_stmt(db_, s)) {
    if (sqlite3_stmt_busy(s) == 0) continue;
    const auto run = static_cast<uint32_t>(sqlite3_stmt_status(s, SQLITE_STMTSTATUS_RUN, 0));
    digest = (digest + reinterpret_cast<uintptr_t>(s)) * 0x9E3779B97F4A7C15 + run;
  }
  return digest;
}

// A query's statement exists, without its text or result columns, while its tables are looked up.
// DROP TABLE looks its table up before that, and a pragma after naming its result columns.
bool Connection::is_compiling_query() const {
  sqlite3_stmt* newest = sqlite3_next_stmt(db_, nullptr);
  return newest != nullptr && sqlite3_sql(newest) == nullptr && sqlite3_stmt_busy(newest) == 0 &&
         sqlite3_column_count(newest) == 0 && sqlite3_stmt_status(newest, SQLITE_STMTSTATUS_RUN, 0) == 0;
}

void* share(const std::shared_ptr<Connection>& connection) {
  return new std::shared_ptr<Connection>(connection);
}

const std::shared_ptr<Connection>& shared_connection(void* client_data) {
  return *static_cast<std::shared_ptr<Connection>*>(client_data);
}

void release_shared_connection(void* client_data) {
  delete static_cast<std::shared_ptr<Connection>*>(client_data);
}

}  // namespace pq::ext
