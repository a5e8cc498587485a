#include "ext/modules.h"
#include "ext/planning/parquet_planner.h"
#include "ext/tables/options.h"
#include "ext/tables/parquet_cursor.h"
#include "reader/dataset/dataset.h"

namespace pq::ext {
namespace {

std::string declaration(sqlite3* db, const Dataset& dataset) {
  const std::vector<TableColumn>& columns = dataset.columns();
  const auto limit = static_cast<size_t>(sqlite3_limit(db, SQLITE_LIMIT_COLUMN, -1));
  // Hidden columns come last, and go if there is no room for them.
  if (columns.size() > limit && !columns[limit].is_hidden()) {
    fail(ErrorKind::limit, quote(dataset.options().paths[0]), ": ", columns.size() - 2,
         " columns exceed SQLite's limit of ", limit, "; choose some with columns='a,b'");
  }
  // `SELECT *` needs a column, which a file may lack.
  const bool hides = !columns[0].is_hidden();
  std::string sql = "CREATE TABLE x(";
  for (size_t i = 0; i < std::min(columns.size(), limit); ++i) {
    sql += concat(i == 0 ? "" : ", ", quote_identifier(columns[i].name), " ",
                  declared_type(columns[i].type), hides && columns[i].is_hidden() ? " HIDDEN" : "");
  }
  return sql + ")";
}

// Left at SQLite's default risk level: were it innocuous, a stranger's database could read local
// files through its views.
class ParquetTable final : public FileTable {
 public:
  explicit ParquetTable(const TableArguments& arguments) : FileTable(arguments) {
    sqlite3* db = connection().db();
    try {
      TableOptions options = parse_table_options(arguments.arguments);
      options.fallback_folder = connection().folder_of(arguments.schema);
      dataset_.emplace(std::move(options), connection().context(), totals().stats);
      declare_table(db, declaration(db, *dataset_));
    } catch (const Error& error) {
      // A stored table must connect in order to be dropped. A query is better failed here, since
      // later it would only hear that its columns do not exist.
      if (arguments.is_new || error.kind() == ErrorKind::interrupted ||
          connection().is_compiling_query())
        throw;
      dataset_.reset();
      failure_ = error.what();
      declare_table(db, "CREATE TABLE x(unavailable)");
    }
  }

  void best_index(sqlite3_index_info& info) {
    if (!dataset_) {
      fail(ErrorKind::io, failure_,
           "; once that is mended, open the database again or create the table again");
    }
    try {
      plan_parquet_scan(connection(), *dataset_->table(), dataset_->options().memory, info);
    } catch (const Error& error) {
      // Estimates may read from a file that has since been replaced.
      if (error.kind() != ErrorKind::io) throw;
      refresh();
      std::fill_n(info.aConstraintUsage, info.nConstraint,
                  sqlite3_index_info::sqlite3_index_constraint_usage{});
      plan_parquet_scan(connection(), *dataset_->table(), dataset_->options().memory, info);
    }
  }

  std::unique_ptr<ParquetCursor> open() {
    const uint64_t statement = connection().active_statements();
    if (auto* sibling = static_cast<ParquetCursor*>(cursor_of_statement(statement))) {
      return std::make_unique<ParquetCursor>(*this, statement, sibling->access());
    }
    refresh();
    return std::make_unique<ParquetCursor>(*this, statement, access_);
  }

 private:
  void refresh() {
    if (!dataset_) fail(ErrorKind::io, failure_);
    dataset_->refresh();
    if (!access_ || &access_->table() != dataset_->table().get()) {
      access_ = std::make_shared<TableAccess>(dataset_->table(), dataset_->options().memory,
                                              connection().interrupt());
    }
  }

  std::optional<Dataset> dataset_;
  std::string failure_;  // Why there is no dataset.
  std::shared_ptr<TableAccess> access_;
};

}  // namespace

void register_parquet_module(const std::shared_ptr<Connection>& connection) {
  static constexpr sqlite3_module module = make_file_module<ParquetTable, ParquetCursor>();
  check(sqlite3_create_module_v2(connection->db(), "parquet", &module, share(connection),
                                 release_shared_connection));
}

}  // namespace pq::ext
