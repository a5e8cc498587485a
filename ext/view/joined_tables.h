#pragma once

#include "ext/view/view_plan.h"

namespace pq::ext {

struct JoinLimits {
  size_t bytes = 0;   ///< For all tables together.
  uint64_t rows = 0;  ///< For each.
};

/// Has SQLite read the plan's joined tables, and gives them to its query. Returns the memory that
/// they take, and throws `Declined` at a limit.
size_t load_joined_tables(sqlite3* db, ViewPlan& plan, JoinLimits limits);

}  // namespace pq::ext
