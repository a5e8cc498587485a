// Where the host has told SQLite to keep temporary data, which is where ours goes too.
#pragma once

#include "ext/host/sqlite.h"

namespace pq::ext {

bool keeps_temporary_data_in_memory(sqlite3* db);

/// The VFS that makes the connection's temporary files. Null if it cannot be found out.
sqlite3_vfs* vfs_of(sqlite3* db);

}  // namespace pq::ext
