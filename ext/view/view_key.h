// The equalities by which a statement looks up a view's rows.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ext/host/dialect.h"
#include "ext/view/scope.h"

namespace pq::ext {

struct ViewKeyPart {
  size_t column = 0;
  Affinity affinity = Affinity::blob;
  std::string collation;      ///< One of SQLite's own.
  bool matches_null = false;  ///< For IS.

  bool operator==(const ViewKeyPart&) const = default;
};

/// In the order of xFilter's arguments. Empty for a scan of all rows.
using ViewKey = std::vector<ViewKeyPart>;

/// Takes the equalities whose values may change from scan to scan, and sets the plan's cost.
/// SQLite still checks each row. `columns` has the affinity of each.
ViewKey plan_view_key(const Dialect& dialect, std::span<const Affinity> columns,
                      sqlite3_index_info& info);

}  // namespace pq::ext
