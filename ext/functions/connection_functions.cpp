#include "ext/functions/table_function.h"
#include "ext/modules.h"

namespace pq::ext {
namespace {

RowSource list_scan_stats(Connection& connection, std::span<const OwnedValue> /*arguments*/) {
  std::vector<Row> rows;
  for (const auto& table : connection.tables().records()) {
    if (!table->is_open()) continue;
    const ScanStats& stats = *table->stats;
    rows.push_back(make_row(table->key.name, stats.scans.value(), stats.files.value(),
                            stats.files_pruned.value(), stats.row_groups.value(),
                            stats.row_groups_pruned.value(), stats.pages_read.value(),
                            stats.bytes_read.value(), table->rows_returned));
  }
  return source_of(std::move(rows));
}

void reset_scan_stats(sqlite3_context* context, int /*argc*/, sqlite3_value** /*argv*/) {
  for (const auto& table : shared_connection(sqlite3_user_data(context))->tables().records()) {
    table->stats->reset();
    table->rows_returned = 0;
  }
}

void restrict_reads(sqlite3_context* context, int argc, sqlite3_value** argv) {
  char* message = nullptr;
  const int code = guarded(&message, [&] {
    if (argc == 0) fail(ErrorKind::usage, "parquet_restrict needs at least one folder");
    std::vector<std::string> folders;
    for (sqlite3_value* argument : std::span(argv, static_cast<size_t>(argc))) {
      folders.push_back(path_argument(OwnedValue(view_of(argument))));
    }
    shared_connection(sqlite3_user_data(context))->context()->confinement().narrow(folders);
  });
  if (message != nullptr) sqlite3_result_error(context, message, -1);
  if (code != SQLITE_OK) sqlite3_result_error_code(context, code);
  sqlite3_free(message);
}

void version(sqlite3_context* context, int /*argc*/, sqlite3_value** /*argv*/) {
  sqlite3_result_text(context, SQLITE_PARQUET_VERSION, -1, SQLITE_STATIC);
}

}  // namespace

void register_connection_functions(const std::shared_ptr<Connection>& connection) {
  static constexpr TableFunction scan_stats = {
      "parquet_scan_stats",
      "name TEXT, scans INTEGER, files INTEGER, files_pruned INTEGER, row_groups INTEGER, "
      "row_groups_pruned INTEGER, pages_read INTEGER, bytes_read INTEGER, rows_returned INTEGER",
      9, 0, list_scan_stats};
  register_table_function(connection, scan_stats);

  const auto add = [&](const char* name, int argument_count, int flags, auto* function) {
    check(sqlite3_create_function_v2(connection->db(), name, argument_count, SQLITE_UTF8 | flags,
                                     share(connection), function, nullptr, nullptr,
                                     release_shared_connection));
  };
  add("parquet_version", 0, SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, version);
  add("parquet_scan_stats_reset", 0, SQLITE_DIRECTONLY, reset_scan_stats);
  add("parquet_restrict", -1, SQLITE_DIRECTONLY, restrict_reads);
}

}  // namespace pq::ext
