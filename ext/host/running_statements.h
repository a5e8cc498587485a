// SQLite does not tell a virtual table which statement is calling. These go through the
// connection's statements to find out, so call them once for a statement and never for each row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ext/host/sqlite.h"

namespace pq::ext {

/// A statement that starts with this is run for a view, as part of the statement that reads it.
constexpr std::string_view part_of_statement = "/* parquet_view */ ";

/// The statements that have started and not finished, without those that are part of another.
struct RunningStatements {
  size_t count = 0;
  /// The same at two moments only if the same runs of the same statements are unfinished.
  uint64_t digest = 0;

  bool operator==(const RunningStatements&) const = default;
};

/// Empty if the connection has more than `most_examined` statements, running or not.
std::optional<RunningStatements> running_statements(sqlite3* db, size_t most_examined = SIZE_MAX);

bool is_writing(sqlite3* db);
/// Whether a statement is writing inside a transaction, where SQLite may be unable to undo it.
bool is_writing_in_transaction(sqlite3* db);

}  // namespace pq::ext
