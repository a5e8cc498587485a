#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "reader/compute/program.h"
#include "reader/scan/scan_request.h"

namespace pq {

class JoinTable;

enum class AggregateFunction : uint8_t { count, sum, total, average, min, max };

constexpr bool is_sum(AggregateFunction function) {
  return function >= AggregateFunction::sum && function <= AggregateFunction::average;
}

struct Aggregate {
  AggregateFunction function = AggregateFunction::count;
  NodeId argument = 0;  ///< A constant that is not NULL counts rows.
  bool is_distinct = false;

  bool operator==(const Aggregate&) const = default;
};

/// Pairs each row with those of another table that have equal keys.
struct Join {
  std::shared_ptr<const JoinTable> table = nullptr;
  std::vector<NodeId> keys = {};
  /// The program's input for each of the table's columns.
  std::vector<size_t> inputs = {};
  /// Whether a row without a match is kept, beside NULLs.
  bool is_left = false;
  /// Must hold of the joined rows.
  std::optional<NodeId> condition = std::nullopt;
};

struct GroupKey {
  NodeId value = 0;
  bool is_descending = false;
};

/// Says that only the groups that come first by one aggregate are wanted, NULL being the least.
struct Leaders {
  size_t aggregate = 0;
  bool is_descending = false;
  size_t count = 0;  ///< Those that tie with the last come too.
};

/// What to compute from a table's rows. The program's first inputs are the table's columns.
struct AggregateQuery {
  Program program;

  /// Rows pass the filters, then the condition, then each join.
  Filters filters;
  std::optional<NodeId> condition;
  std::vector<Join> joins;

  std::vector<GroupKey> keys;
  std::vector<Aggregate> aggregates;

  /// Whether the caller can use final results. If not, it always gets partial ones.
  bool takes_final_results = true;
  /// Whether final results come in the order of the keys, rather than of the groups' first rows.
  bool is_sorted = true;
  /// Final results leave out the groups that fail these, and then those that do not lead. A
  /// filter's column is the index of a count or a sum.
  Filters result_filters;
  std::optional<Leaders> leaders;
};

}  // namespace pq
