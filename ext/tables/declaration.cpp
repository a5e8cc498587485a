#include "ext/tables/declaration.h"

#include <algorithm>
#include "reader/io/url.h"

namespace pq::ext {
namespace {

// A host may deny pragmas, or some of the columns, so both ways are tried.
std::vector<std::string> visible_names(sqlite3* db, const TableKey& table) {
  const std::string schema = quote_identifier(table.schema);
  const std::string name = quote_identifier(table.name);
  std::vector<std::string> names;
  if (const Statement info =
          try_prepare(db, concat("PRAGMA ", schema, ".table_info(", name, ")").c_str())) {
    while (sqlite3_step(info.get()) == SQLITE_ROW) {
      names.emplace_back(view_of(sqlite3_column_value(info.get(), 1)).bytes);
    }
    check(sqlite3_reset(info.get()));
  }
  if (!names.empty()) return names;
  const Statement all = try_prepare(db, concat("SELECT * FROM ", schema, ".", name).c_str());
  if (!all && sqlite3_errcode(db) != SQLITE_AUTH) throw SqliteError(sqlite3_errcode(db));
  for (int i = 0; i < sqlite3_column_count(all.get()); ++i) {
    const char* column = sqlite3_column_name(all.get(), i);
    if (column == nullptr) throw std::bad_alloc();

    names.emplace_back(column);
  }
  return names;
}

}  // namespace

void declare_table(sqlite3* db, const std::string& sql) {
  const int code = sqlite3_declare_vtab(db, sql.c_str());
  if (code == SQLITE_NOMEM) throw std::bad_alloc();
  if (code != SQLITE_OK) {
    fail(ErrorKind::usage, "SQLite refuses the table's columns: ", sqlite3_errmsg(db));
  }
}

void declare_columns(sqlite3* db, std::span<const TableColumn> columns, const std::string& path) {
  const auto limit = static_cast<size_t>(sqlite3_limit(db, SQLITE_LIMIT_COLUMN, -1));
  if (columns.size() > limit && !columns[limit].is_hidden()) {
    fail(ErrorKind::limit, quote(without_secrets(path)), ": ", columns.size() - 2,
         " columns exceed SQLite's limit of ", limit, "; choose some with columns='a,b'");
  }
  // `SELECT *` needs a column, which a file may lack.
  const bool hides = !columns[0].is_hidden();
  std::string sql = "CREATE TABLE x(";
  for (size_t i = 0; i < std::min(columns.size(), limit); ++i) {
    sql += concat(i == 0 ? "" : ", ", quote_identifier(columns[i].name), " ",
                  declared_type(columns[i].type), hides && columns[i].is_hidden() ? " HIDDEN" : "");
  }
  declare_table(db, sql + ")");
}

TableColumn declared_column(std::string_view name, std::string_view type) {
  using enum SqlType;
  TableColumn column;
  column.name = name.substr(0, name.find('\0'));
  column.type = any;
  for (const SqlType known :
       {boolean, integer, real, text, blob, date, time, timestamp, uuid, json}) {
    if (declared_type(known) == type) column.type = known;
  }
  return column;
}

std::vector<TableColumn> visible_columns(sqlite3* db, const TableKey& table) {
  std::vector<TableColumn> columns;
  for (const std::string& name : visible_names(db, table)) {
    // Unlike a query, this does not ask the authorizer, which may have hidden the type.
    const char* type = nullptr;
    check(sqlite3_table_column_metadata(db, table.schema.c_str(), table.name.c_str(), name.c_str(),
                                        &type, nullptr, nullptr, nullptr, nullptr));
    columns.push_back(declared_column(name, type != nullptr ? type : ""));
  }
  return columns;
}

}  // namespace pq::ext
