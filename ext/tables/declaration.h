// A table's columns, as SQLite is told of them and as it reports them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ext/host/table_registry.h"

namespace pq::ext {

/// Throws SQLite's own message if it refuses the declaration.
void declare_table(sqlite3* db, const std::string& sql);
/// Hidden columns are left out if SQLite's limit has no room for them. Errors name `path`.
void declare_columns(sqlite3* db, std::span<const TableColumn> columns, const std::string& path);

/// The column that was declared with this name and type.
TableColumn declared_column(std::string_view name, std::string_view type);

/// The columns of `SELECT *` as SQLite has them, which may mean planning that query. The table must
/// be connected. Empty if an authorizer leaves no way to ask.
std::vector<TableColumn> visible_columns(sqlite3* db, const TableKey& table);

}  // namespace pq::ext
