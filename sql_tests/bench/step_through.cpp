// What any export must do: `SELECT step_through(sql)` steps through a query, fetches every value,
// and returns the number of rows.

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT1

namespace {

void fetch(sqlite3_stmt* row, int column) {
  const int type = sqlite3_column_type(row, column);
  if (type == SQLITE_INTEGER) {
    sqlite3_column_int64(row, column);
  } else if (type == SQLITE_FLOAT) {
    sqlite3_column_double(row, column);
  } else if (type != SQLITE_NULL) {
    sqlite3_column_blob(row, column);
    sqlite3_column_bytes(row, column);
  }
}

void step_through(sqlite3_context* context, int /*argc*/, sqlite3_value** argv) {
  sqlite3_stmt* query = nullptr;
  sqlite3_prepare_v2(sqlite3_context_db_handle(context),
                     reinterpret_cast<const char*>(sqlite3_value_text(argv[0])), -1, &query,
                     nullptr);
  const int columns = sqlite3_column_count(query);
  sqlite3_int64 rows = 0;
  for (; sqlite3_step(query) == SQLITE_ROW; ++rows) {
    for (int column = 0; column < columns; ++column) fetch(query, column);
  }
  sqlite3_finalize(query);
  sqlite3_result_int64(context, rows);
}

}  // namespace

extern "C" int sqlite3_stepthrough_init(sqlite3* db, char** /*message*/,
                                        const sqlite3_api_routines* api) {
  SQLITE_EXTENSION_INIT2(api)
  return sqlite3_create_function(db, "step_through", 1, SQLITE_UTF8, nullptr, step_through, nullptr,
                                 nullptr);
}
