#include "ext/tables/stored_choices.h"

#include <array>

#include "ext/tables/declaration.h"
#include "reader/io/path.h"

namespace pq::ext {
namespace {

std::string shadow_name(std::string_view table) { return concat(table, "_", shadow_suffix); }

std::string shadow_of(const TableKey& table) {
  return concat(quote_identifier(table.schema), ".", quote_identifier(shadow_name(table.name)));
}

bool has_shadow(sqlite3* db, const TableKey& table) {
  // Unlike a query, this does not ask the authorizer.
  return sqlite3_table_column_metadata(db, table.schema.c_str(), shadow_name(table.name).c_str(),
                                       nullptr, nullptr, nullptr, nullptr, nullptr,
                                       nullptr) == SQLITE_OK;
}

// False if an authorizer forbids the statement.
bool succeeds(int code) {
  if (code != SQLITE_AUTH && code != SQLITE_DONE) check(code);
  return code != SQLITE_AUTH;
}

bool execute(sqlite3* db, const std::string& sql) {
  return succeeds(sqlite3_exec(db, sql.c_str(), nullptr, nullptr, nullptr));
}

// A database may come from anyone, so whatever it says is taken as the names of local folders.
std::string follow(std::string folder, std::string_view way) {
  for (const std::string& level : split_levels(way)) {
    folder = level == ".." ? std::string(parent_of(folder)) : join_path(folder, level);
  }
  return folder;
}

// The way from the database comes first, for a database that was moved together with its files.
std::vector<BaseFolder> bases_of(const TableKey& table, const Value& way, const Value& absolute) {
  const std::string beside = follow(std::string(parent_of(table.database_file)), way.bytes);
  if (absolute.is_null()) return {{.location = beside, .shown = beside}};
  return {{.location = beside, .shown = ""},
          {.location = follow("/", absolute.bytes), .shown = ""}};
}

}  // namespace

void store_choices(sqlite3* db, const TableKey& table, const TableChoices& choices) {
  if (table.database_file.empty()) return;
  const std::string shadow = shadow_of(table);
  if (!execute(db, concat("CREATE TABLE IF NOT EXISTS ", shadow,
                          "(kind TEXT, number INTEGER, first, second, PRIMARY KEY (kind, number)) "
                          "WITHOUT ROWID; DELETE FROM ",
                          shadow))) {
    return;
  }
  const Statement insert =
      try_prepare(db, concat("INSERT INTO ", shadow, " VALUES (?, ?, ?, ?)").c_str());
  if (!insert && !succeeds(sqlite3_errcode(db))) return;
  const auto add = [&](std::string_view kind, size_t number, const Value& first,
                       const Value& second) {
    const std::array row = {Value::text(kind), Value::integer(static_cast<int64_t>(number)), first,
                            second};
    for (int i = 0; i < std::ssize(row); ++i)
      bind(insert.get(), i + 1, row[static_cast<size_t>(i)]);
    sqlite3_step(insert.get());
    check(sqlite3_reset(insert.get()));
  };
  add("definition", 0, Value::text(table.definition), {});
  for (size_t i = 0; i < choices.columns.size() && !choices.columns[i].is_hidden(); ++i) {
    add("column", i, Value::text(choices.columns[i].name),
        Value::text(declared_type(choices.columns[i].type)));
  }
  for (size_t i = 0; i < choices.bases.size(); ++i) {
    const BaseFolder& base = choices.bases[i][0];
    add("base", i, Value::blob(relative_path(parent_of(table.database_file), base.location)),
        base.shown.empty() ? Value::blob(base.location) : Value());
  }
}

std::optional<TableChoices> load_choices(sqlite3* db, const TableKey& table) {
  if (table.database_file.empty() || !has_shadow(db, table)) return std::nullopt;
  const Statement rows = try_prepare(
      db, concat("SELECT kind, first, second FROM ", shadow_of(table), " ORDER BY kind, number")
              .c_str());
  if (!rows) return std::nullopt;
  TableChoices choices;
  bool is_for_this_table = false;
  while (sqlite3_step(rows.get()) == SQLITE_ROW) {
    const std::string_view kind = view_of(sqlite3_column_value(rows.get(), 0)).bytes;
    const Value first = view_of(sqlite3_column_value(rows.get(), 1));
    const Value second = view_of(sqlite3_column_value(rows.get(), 2));
    if (kind == "definition") is_for_this_table = first.bytes == table.definition;
    if (kind == "column") choices.columns.push_back(declared_column(first.bytes, second.bytes));
    if (kind == "base") choices.bases.push_back(bases_of(table, first, second));
  }
  check(sqlite3_reset(rows.get()));
  return is_for_this_table ? std::optional(std::move(choices)) : std::nullopt;
}

void rename_choices(sqlite3* db, const TableKey& table, std::string_view new_name) {
  if (!has_shadow(db, table)) return;
  execute(db, concat("ALTER TABLE ", shadow_of(table), " RENAME TO ",
                     quote_identifier(shadow_name(new_name))));
}

void drop_choices(sqlite3* db, const TableKey& table) {
  if (has_shadow(db, table)) execute(db, concat("DROP TABLE ", shadow_of(table)));
}

}  // namespace pq::ext
