// How SQLite reads the reader's results: a table-valued function, and aggregates for partial ones.
#pragma once

#include <map>
#include <string>

#include "ext/host/sqlite.h"
#include "reader/aggregate/aggregation.h"

namespace pq::ext {

/// What the function's one argument points to.
struct ResultsSource {
  Aggregation* aggregation = nullptr;
  /// Set if the reader declined, which SQLite sees as an error.
  bool has_declined = false;

  /// Makes the source the statement's parameter, for as long as the statement runs.
  void bind_to(sqlite3_stmt* statement, int parameter);
};

/// A connection's table-valued functions. A table's columns carry affinities and collations, so
/// each list of columns has its own. Taking one away would make SQLite prepare every statement
/// anew, so they stay.
class ResultsTables {
 public:
  explicit ResultsTables(sqlite3* db) : db_(db) {}

  /// The name of the function whose columns are declared so.
  std::string function_for(const std::string& columns);

 private:
  sqlite3* db_;
  std::map<std::string, std::string> names_;
};

/// `parquet_view_count(n)` adds up counts. `parquet_view_sum`, `parquet_view_total` and
/// `parquet_view_avg` take a value, perhaps how often it counts, and perhaps a partial sum.
void register_finishing_aggregates(sqlite3* db);

}  // namespace pq::ext
