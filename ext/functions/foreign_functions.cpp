// The functions through which DuckDB reads Parquet, which newcomers try first.
//
// SQLite fixes a function's columns before it sees the arguments, so these cannot work. They fail
// as they connect, since later a query that names a column would only hear that there is none.

#include "ext/modules.h"

namespace pq::ext {
namespace {

constexpr sqlite3_module signpost = [] {
  sqlite3_module module{};
  module.iVersion = 1;
  module.xConnect = [](sqlite3* /*db*/, void* /*client_data*/, int /*argc*/,
                       const char* const* argv, sqlite3_vtab** /*out*/, char** message) {
    return guarded(message, [&] {
      fail(ErrorKind::usage, argv[0],
           "() cannot work in SQLite, which must know a table's columns first; write "
           "CREATE VIRTUAL TABLE temp.t USING parquet('your/path.parquet'); and then read FROM t");
    });
  };
  return module;
}();

}  // namespace

void register_foreign_functions(const std::shared_ptr<Connection>& connection) {
  for (const char* name : {"read_parquet", "parquet_scan"}) {
    check(sqlite3_create_module(connection->db(), name, &signpost, nullptr));
  }
}

}  // namespace pq::ext
