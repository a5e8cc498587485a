#include "ext/view/kept_rows.h"

#include "reader/base/text.h"

namespace pq::ext {
namespace {

constexpr int64_t rows_between_interrupts = 4096;

// A primary key cannot hold NULL, so an empty blob stands for it.
std::string without_null(std::string_view value) { return concat("ifnull(", value, ", x'')"); }

// The key's columns have numeric affinity, so 5, 5.0 and '05' find each other. That leaves a REAL
// against TEXT, which SQLite may compare as text that has fewer digits.
std::string key_condition(const ViewKeyPart& part, size_t place) {
  const std::string parameter = concat("?", place + 1);
  const std::string value = part.matches_null ? without_null(parameter) : parameter;
  return part.affinity == Affinity::text
             ? concat("k", place, " IN (", value, ", CAST(", parameter, " AS TEXT))")
             : concat("k", place, " = ", value);
}

}  // namespace

KeptRows::KeptRows(Connection& connection, size_t column_count)
    : connection_(connection), scratch_(connection.db()), column_count_(column_count) {
  std::string columns;
  std::string parameters;
  for (size_t i = 0; i < column_count; ++i) {
    add_to_list(columns, concat("c", i));
    add_to_list(parameters, "?");
  }
  scratch_.execute(concat("CREATE TEMP TABLE kept(", columns, ")"));
  insert_ = scratch_.prepare(concat("INSERT INTO kept VALUES (", parameters, ")"));
  all_rows_ = scratch_.prepare("SELECT * FROM kept");
  row_at_ = scratch_.prepare("SELECT * FROM kept WHERE rowid = ?");
}

void KeptRows::find(const ViewKey& key, sqlite3_value** arguments) {
  sqlite3_reset(matches_);
  sqlite3_reset(row_);
  rowid_ = 0;
  matches_ = matches_for(key);
  row_ = matches_ != nullptr ? row_at_.get() : all_rows_.get();
  // Binding UTF-16 as it is would drop a leading U+FEFF.
  for (int i = 0; i < sqlite3_bind_parameter_count(matches_); ++i)
    bind(matches_, i + 1, view_of(arguments[i]));
}

bool KeptRows::next() {
  if (matches_ == nullptr) {
    ++rowid_;
  } else {
    if (!scratch_.step(matches_)) return false;
    rowid_ = sqlite3_column_int64(matches_, 0);
    sqlite3_reset(row_);
    check(sqlite3_bind_int64(row_, 1, rowid_));
  }
  return scratch_.step(row_);
}

sqlite3_stmt* KeptRows::matches_for(const ViewKey& key) {
  for (const Index& index : indexes_) {
    if (index.key == key) return index.matches.get();
  }
  Statement matches = build_index(key);
  return indexes_.emplace_back(Index{key, std::move(matches)}).matches.get();
}

// A compound SELECT can leave a REAL in a column of TEXT, which no key finds by its shorter text.
bool KeptRows::is_searchable(const ViewKeyPart& part) {
  if (part.affinity != Affinity::text) return true;
  const Statement reals =
      scratch_.prepare(concat("SELECT 1 FROM kept WHERE typeof(c", part.column, ") = 'real'"));
  return !scratch_.step(reals.get());
}

// Null if no part of the key can be searched for.
Statement KeptRows::build_index(const ViewKey& key) {
  std::string declarations;
  std::string names;
  std::string values;
  std::string conditions;
  for (size_t place = 0; place < key.size(); ++place) {
    const ViewKeyPart& part = key[place];
    if (!is_searchable(part)) continue;
    add_to_list(declarations, concat("k", place, " NUMERIC COLLATE ", part.collation));
    add_to_list(names, concat("k", place));
    add_to_list(values, without_null(concat("c", part.column)));
    conditions += concat(conditions.empty() ? "" : " AND ", key_condition(part, place));
  }
  if (names.empty()) return nullptr;
  const std::string table = concat("index", indexes_.size());
  scratch_.execute(concat("CREATE TEMP TABLE ", table, "(", declarations, ", found, PRIMARY KEY (",
                          names, ", found)) WITHOUT ROWID"));
  const Statement insert =
      scratch_.prepare(concat("INSERT INTO ", table, " SELECT ", values, ", rowid FROM kept ",
                              "WHERE rowid > ?1 AND rowid <= ?1 + ", rows_between_interrupts));
  for (int64_t done = 0; done < row_count_; done += rows_between_interrupts) {
    connection_.interrupt().check();
    check(sqlite3_bind_int64(insert.get(), 1, done));
    scratch_.step(insert.get());
  }
  return scratch_.prepare(concat("SELECT found FROM ", table, " WHERE ", conditions));
}

}  // namespace pq::ext
