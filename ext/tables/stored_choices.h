// Keeps a stored table's choices in the database, in a shadow table named NAME_parquetinfo.
//
// Its rows are (kind, number, first, second):
//   'definition', 0, the module and its arguments, NULL     The other rows are for this table.
//   'column',     N, the name, the declared type
//   'base',       N, the way from the database's folder, the absolute folder
// A 'base' is where path N started from. The absolute folder is NULL if that was the database's
// folder and not the current one. Folders are blobs, since they need not be UTF-8.
//
// Tables of version 0.1 have no shadow table. Neither has one whose host would not allow it.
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
