#include "ext/view/results_table.h"

#include "ext/tables/declaration.h"

namespace pq::ext {
namespace {

constexpr const char* pointer_type = "parquet_view_results";

// The argument is the first column, so a batch's columns count from 1.
class Cursor : public sqlite3_vtab_cursor {
 public:
  Cursor() : sqlite3_vtab_cursor{} {}

  int filter(sqlite3_value* argument) {
    source_ = static_cast<ResultsSource*>(sqlite3_value_pointer(argument, pointer_type));
    return next_batch();
  }

  int next() { return ++row_ < batch_.rows ? SQLITE_OK : next_batch(); }
  bool eof() const { return batch_.rows == 0; }

  void column(sqlite3_context* context, int index) const {
    if (index != 0) set_result(context, batch_.columns[static_cast<size_t>(index) - 1].at(row_));
  }

 private:
  int next_batch() {
    return guarded(&pVtab->zErrMsg, [&] {
      if (source_ == nullptr) fail(ErrorKind::usage, "only parquet_view can use this function");
      row_ = 0;
      try {
        if (!source_->aggregation->next(batch_)) batch_.reset();
      } catch (const Declined&) {
        source_->has_declined = true;
        throw;
      }
    });
  }

  ResultsSource* source_ = nullptr;
  Batch batch_;
  size_t row_ = 0;
};

int connect(sqlite3* db, void* columns, int /*argc*/, const char* const* /*argv*/,
            sqlite3_vtab** out, char** message) {
  return guarded(message, [&] {
    declare_table(
        db, concat("CREATE TABLE x(source HIDDEN, ", *static_cast<std::string*>(columns), ")"));
    check(sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY));
    *out = new sqlite3_vtab{};
  });
}

int best_index(sqlite3_vtab* /*table*/, sqlite3_index_info* info) {
  for (int i = 0; i < info->nConstraint; ++i) {
    const auto& constraint = info->aConstraint[i];
    if (constraint.iColumn == 0 && constraint.op == SQLITE_INDEX_CONSTRAINT_EQ &&
        constraint.usable != 0) {
      info->aConstraintUsage[i] = {.argvIndex = 1, .omit = 1};
      // The results can be read only once, which no plan with several scans may seem to beat.
      info->estimatedCost = 1;
      return SQLITE_OK;
    }
  }
  return SQLITE_CONSTRAINT;
}

constexpr sqlite3_module make_module() {
  sqlite3_module module{};
  module.xConnect = connect;
  module.xBestIndex = best_index;
  module.xDisconnect = [](sqlite3_vtab* table) {
    sqlite3_free(table->zErrMsg);
    delete table;
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** out) {
    return guarded(&table->zErrMsg, [&] { *out = new Cursor(); });
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int /*number*/, const char* /*plan*/,
                      int /*argc*/, sqlite3_value** argv) {
    return static_cast<Cursor*>(cursor)->filter(argv[0]);
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) { return static_cast<Cursor*>(cursor)->next(); };
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return static_cast<Cursor*>(cursor)->eof() ? 1 : 0;
  };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
    static_cast<Cursor*>(cursor)->column(context, column);
    return SQLITE_OK;
  };
  module.xRowid = [](sqlite3_vtab_cursor* /*cursor*/, sqlite3_int64* /*out*/) {
    return SQLITE_MISUSE;
  };
  return module;
}

}  // namespace

void ResultsSource::bind_to(sqlite3_stmt* statement, int parameter) {
  check(sqlite3_bind_pointer(statement, parameter, this, pointer_type, nullptr));
}

std::string ResultsTables::function_for(const std::string& columns) {
  static constexpr sqlite3_module module = make_module();
  if (const auto known = names_.find(columns); known != names_.end()) return known->second;
  std::string name = concat("parquet_view_results_", names_.size() + 1);
  check(sqlite3_create_module_v2(db_, name.c_str(), &module, new std::string(columns),
                                 [](void* text) { delete static_cast<std::string*>(text); }));
  return names_[columns] = std::move(name);
}

}  // namespace pq::ext
