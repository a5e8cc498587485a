#pragma once

#include <sqlite3.h>

#include <optional>
#include <span>

#include "ext/sqlite_parquet_init.h"
#include "unit_tests/support.h"

namespace pq::test {

/// A connection that has the extension.
class Database {
 public:
  explicit Database(const std::string& path = ":memory:") {
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(sqlite3_parquet_init));
    sqlite3_open(path.c_str(), &db_);
  }
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() { sqlite3_close(db_); }

  sqlite3* handle() const { return db_; }

  /// A digest of the rows; empty after an error. Allocates nothing that can be made to fail.
  std::optional<uint64_t> run(const std::string& sql) {
    uint64_t digest = 0;
    const auto add_row = [](void* state, int count, char** values, char** /*names*/) {
      uint64_t& sum = *static_cast<uint64_t*>(state);
      for (const char* value : std::span(values, static_cast<size_t>(count))) {
        sum = sum * 31 + std::hash<std::string_view>()(value != nullptr ? value : "NULL");
      }
      return 0;
    };
    if (sqlite3_exec(db_, sql.c_str(), add_row, &digest, nullptr) != SQLITE_OK) return std::nullopt;
    return digest;
  }

  std::string message() const { return sqlite3_errmsg(db_); }

 private:
  sqlite3* db_ = nullptr;
};

}  // namespace pq::test
