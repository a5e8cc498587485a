#pragma once

#include <map>
#include <optional>
#include <string>

#include "ext/view/statements.h"
#include "reader/compute/calendar.h"

namespace pq::ext {

/// What a connection's SQL means at this moment, found out by asking SQLite. Whatever cannot be
/// found out throws `Declined`.
class HostRules {
 public:
  struct Function {
    bool is_aggregate = false;
    bool is_deterministic = false;
    bool is_builtin = false;
  };

  explicit HostRules(sqlite3* db) : db_(db) {}

  sqlite3* db() const { return db_; }

  /// The function that a call would reach. `name` is in lower case.
  Function function(const std::string& name, size_t argument_count);

  /// Whether a call of SQLite's own function has its usual meaning. An authorizer may make it NULL.
  bool is_own_function(const std::string& name, size_t argument_count);

  /// Declines if the authorizer denies one of a table's columns, or makes it NULL.
  void check_columns_are_visible(std::string_view table_sql,
                                 const std::vector<std::string>& names) const;

  /// The value of an expression, in which `?1` stands for `parameter`.
  OwnedValue evaluate(std::string_view expression, const Value& parameter = {}) const;
  /// The same, or nothing if the value has a subtype, as JSON does. The reader's values have none.
  std::optional<OwnedValue> evaluate_plain(std::string_view expression) const;

  /// How the date functions round, or nothing if not in a way that the reader knows.
  std::optional<TimeReading> time_reading();

 private:
  struct Overload {
    Function function;
    int64_t argument_count = 0;  ///< Negative for any number.
  };

  void list_functions();
  /// A statement whose current row holds the expression's value.
  Statement select(std::string_view expression, const Value& parameter) const;

  sqlite3* db_;
  std::multimap<std::string, Overload> overloads_;
  std::map<std::pair<std::string, size_t>, bool> is_allowed_;
  std::optional<OwnedValue> rounded_time_;
};

}  // namespace pq::ext
