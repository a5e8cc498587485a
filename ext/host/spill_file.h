#pragma once

#include <memory>

#include "ext/host/sqlite.h"
#include "reader/access/spill/spill_file.h"

namespace pq::ext {

/// A temporary file where SQLite's own sorter would put one: in memory under `temp_store = MEMORY`,
/// and otherwise wherever the connection's VFS keeps them.
std::unique_ptr<SpillFile> open_spill_file(sqlite3* db);

}  // namespace pq::ext
