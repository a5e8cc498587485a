#include "ext/modules.h"
#include "ext/tables/file_module.h"
#include "ext/tables/parquet_cursor.h"
#include "ext/tables/parquet_table.h"

namespace pq::ext {

void register_parquet_module(const std::shared_ptr<Connection>& connection) {
  static constexpr sqlite3_module module = make_file_module<ParquetTable, ParquetCursor>();
  check(sqlite3_create_module_v2(connection->db(), "parquet", &module, share(connection),
                                 release_shared_connection));
}

}  // namespace pq::ext
