// Keeps a stored table's choices in the database, in a shadow table named NAME_parquetinfo.
//
// It has one row, of rowid 1, with three blobs. Each is a list of fields that end in a NUL.
//   definition  The module and its arguments. The row is ignored if the table has others.
//   columns     For each column, its name and its declared type.
//   bases       For each path, the way to its base from the database's folder, and the base as an
//               absolute path. That is empty if the base was the database's folder and not the
//               current one.
//
// Tables of version 0.1 have no shadow table. Neither has one whose host would not allow it, or
// whose name was taken.
#pragma once

#include <optional>
#include <string_view>

#include "ext/host/table_registry.h"

namespace pq::ext {

inline constexpr std::string_view shadow_suffix = "parquetinfo";

/// These do nothing for a table whose schema has no file. Every path must have one base.
void store_choices(sqlite3* db, const TableKey& table, const TableChoices& choices);
std::optional<TableChoices> load_choices(sqlite3* db, const TableKey& table);
void rename_choices(sqlite3* db, const TableKey& table, std::string_view new_name);
void drop_choices(sqlite3* db, const TableKey& table);

}  // namespace pq::ext
