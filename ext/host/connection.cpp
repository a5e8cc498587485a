#include "ext/host/connection.h"

#include <chrono>
#include <map>
#include <mutex>

#include "reader/base/text.h"
#include "reader/base/value.h"
#include "reader/io/path.h"

namespace pq::ext {
namespace {

class InterruptTest {
 public:
  explicit InterruptTest(sqlite3* db) : db_(db) {}

  bool operator()() {
    // SQLite 3.40 lacks sqlite3_is_interrupted, but every version's tokenizer checks the flag.
    sqlite3_stmt* nothing = nullptr;
    if (sqlite3_prepare_v2(db_, " ", -1, &nothing, nullptr) == SQLITE_INTERRUPT) return true;
    const Clock::time_point now = Clock::now();
    if (now - std::exchange(last_call_, now) > 10 * progress_period) last_progress_ = now;
    if (now - last_progress_ < progress_period) return false;
    last_progress_ = now;
    return progress_handler_objects();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr auto progress_period = std::chrono::milliseconds(20);

  // Hosts such as Datasette keep time limits in a progress handler, which SQLite calls only as it
  // runs instructions. This runs a couple of thousand.
  bool progress_handler_objects() const {
    const Statement count = try_prepare(db_,
                                        "WITH RECURSIVE c(n) AS (SELECT 150 UNION ALL SELECT n - 1 "
                                        "FROM c WHERE n) SELECT 1 FROM c WHERE NOT n");
    return count && sqlite3_step(count.get()) == SQLITE_INTERRUPT;
  }

  sqlite3* db_;
  Clock::time_point last_call_;
  Clock::time_point last_progress_;
};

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

Connection::Connection(sqlite3* db)
    : db_(db), context_(std::make_shared<Context>(Interrupt(InterruptTest(db)))), writes_(db) {}

std::string Connection::folder_of(const char* schema) const {
  const char* file = sqlite3_db_filename(db_, schema);
  const std::string_view path = file != nullptr ? file : "";
  return is_absolute(path) ? std::string(parent_of(path)) : "";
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
  for (sqlite3_stmt* s = sqlite3_next_stmt(db_, nullptr); s != nullptr;
       s = sqlite3_next_stmt(db_, s)) {
    if (sqlite3_stmt_busy(s) == 0) continue;
    const auto run = static_cast<uint32_t>(sqlite3_stmt_status(s, SQLITE_STMTSTATUS_RUN, 0));
    digest = (digest + reinterpret_cast<uintptr_t>(s)) * hash_multiplier + run;
  }
  return digest;
}

// A query's statement exists, without its text or result columns, while its tables are looked up.
// DROP TABLE looks its table up before that, and a pragma after naming its result columns.
bool Connection::is_compiling_query() const {
  sqlite3_stmt* newest = sqlite3_next_stmt(db_, nullptr);
  return newest != nullptr && sqlite3_sql(newest) == nullptr && sqlite3_stmt_busy(newest) == 0 &&
         sqlite3_column_count(newest) == 0 &&
         sqlite3_stmt_status(newest, SQLITE_STMTSTATUS_RUN, 0) == 0;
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
