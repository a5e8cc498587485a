#include "ext/tables/declaration.h"

#include <algorithm>
#include "reader/io/url.h"

namespace pq::ext {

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

bool has_column(sqlite3* db, const std::string& schema, const std::string& table,
                const std::string& column) {
  return sqlite3_table_column_metadata(db, schema.c_str(), table.c_str(), column.c_str(), nullptr,
                                       nullptr, nullptr, nullptr, nullptr) == SQLITE_OK;
}

std::vector<TableColumn> visible_columns(sqlite3* db, const TableKey& table) {
  const Statement all = try_prepare(db, concat("SELECT * FROM ", quote_identifier(table.schema),
                                               ".", quote_identifier(table.name))
                                            .c_str());
  if (!all) {
    fail(ErrorKind::usage, "cannot find out how another connection to the shared cache declared ",
         quote(table.name), ": ", sqlite3_errmsg(db));
  }
  std::vector<TableColumn> columns;
  for (int i = 0; i < sqlite3_column_count(all.get()); ++i) {
    const char* name = sqlite3_column_name(all.get(), i);
    const char* type = sqlite3_column_decltype(all.get(), i);
    if (name == nullptr) throw std::bad_alloc();
    columns.push_back(declared_column(name, type != nullptr ? type : ""));
  }
  return columns;
}

}  // namespace pq::ext
