#include "ext/view/view_key.h"

#include <algorithm>
#include <optional>

#include "ext/planning/comparison.h"
#include "reader/base/text.h"

namespace pq::ext {
namespace {

std::optional<ViewKeyPart> key_part_at(int index, const Dialect& dialect,
                                       std::span<const Affinity> columns,
                                       sqlite3_index_info& info) {
  const auto& constraint = info.aConstraint[index];
  const bool matches_null = constraint.op == SQLITE_INDEX_CONSTRAINT_IS;
  sqlite3_value* literal = nullptr;
  if (constraint.usable == 0 || constraint.iColumn < 0 ||
      (constraint.op != SQLITE_INDEX_CONSTRAINT_EQ && !matches_null) ||
      sqlite3_vtab_in(&info, index, -1) != 0 ||
      sqlite3_vtab_rhs_value(&info, index, &literal) == SQLITE_OK) {
    return std::nullopt;
  }
  const char* collation = sqlite3_vtab_collation(&info, index);
  if (collation == nullptr ||
      (!equal_ignoring_case(collation, "BINARY") && !dialect.has_plain_collation(collation))) {
    return std::nullopt;
  }
  const auto column = static_cast<size_t>(constraint.iColumn);
  return ViewKeyPart{column, columns[column], collation, matches_null};
}

// Any use of a view computes all of it, so it is best read once, in a join's outer loop.
//
// A column of `(s, n) IN (SELECT ...)` is offered just as a join's equality is, and if we take one
// that is not numeric, SQLite compares it under the wrong affinity. It also asks for a plan without
// the IN, which must therefore be cheaper. So such a key is used only where SQLite asks for no
// other plan: in a LEFT JOIN, a CROSS JOIN or a correlated subquery.
double cost_with(const ViewKey& key) {
  constexpr double scan_cost = 1e6;
  double cost = scan_cost;
  for (const ViewKeyPart& part : key) cost *= is_numeric(part.affinity) ? 1 : 2;
  // Two look-ups, for the sides of an OR, must not seem to beat a scan.
  return !key.empty() && cost == scan_cost ? scan_cost * 3 / 4 : cost;
}

}  // namespace

ViewKey plan_view_key(const Dialect& dialect, std::span<const Affinity> columns,
                      sqlite3_index_info& info) {
  ViewKey key;
  for (int index = 0; index < std::min(info.nConstraint, constraints_with_known_in); ++index) {
    if (std::optional<ViewKeyPart> part = key_part_at(index, dialect, columns, info)) {
      key.push_back(*std::move(part));
      info.aConstraintUsage[index].argvIndex = static_cast<int>(key.size());
    }
  }
  info.estimatedCost = cost_with(key);
  info.estimatedRows = 1000;
  return key;
}

}  // namespace pq::ext
