#pragma once

// SQLite's interface, and the few helpers that every part of the module uses with it.

#include <sqlite3ext.h>

#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "reader/base/error.h"
#include "reader/base/value.h"

SQLITE_EXTENSION_INIT3

namespace pq::ext {

/// A failure of SQLite itself, whose result code is passed on.
class SqliteError : public std::exception {
 public:
  explicit SqliteError(int code, std::string message = "")
      : code_(code), message_(std::move(message)) {}

  int code() const { return code_; }
  const char* what() const noexcept override {
    return message_.empty() ? sqlite3_errstr(code_) : message_.c_str();
  }

 private:
  int code_;
  std::string message_;
};

inline void check(int code) {
  if (code != SQLITE_OK) throw SqliteError(code);
}

/// Turns the exception being handled into a result code, and replaces `*message` with its text.
int report_exception(char** message) noexcept;

/// The guard at the C boundary: no exception gets past it.
template <class Work>
int guarded(char** message, const Work& work) noexcept {
  try {
    work();
    return SQLITE_OK;
  } catch (...) {
    return report_exception(message);
  }
}

/// Points into `value`.
Value view_of(sqlite3_value* value);
void set_result(sqlite3_context* context, const Value& value);

/// Copies the value.
void bind(sqlite3_stmt* statement, int parameter, const Value& value);

std::string quote_identifier(std::string_view name);

struct StatementFinalizer {
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};
using Statement = std::unique_ptr<sqlite3_stmt, StatementFinalizer>;

/// Null if the statement cannot be prepared, for instance because an authorizer denies it.
Statement try_prepare(sqlite3* db, const char* sql);

}  // namespace pq::ext
