#include "ext/planning/parquet_planner.h"

#include <algorithm>
#include <map>

#include "reader/access/estimates.h"
#include "reader/access/order/key_tally.h"

namespace pq::ext {
namespace {

// Costs are in SQLite's units, in which a row of an ordinary table's scan costs about 3.
constexpr double deliver_row_cost = 2;
constexpr double filter_row_cost = 0.1;
constexpr double sort_row_cost = 1;
constexpr double start_scan_cost = 100;
// Repeated look-ups soon have an index, whose cost they share.
constexpr double lookup_cost = 30;
constexpr double assumed_in_list_size = 4;
constexpr double max_rows_per_selective_value = 8;

enum DistinctMode : uint8_t { order_by, group_by, distinct, distinct_and_order_by };

// What the constraints on one column leave.
struct ColumnEstimate {
  ValueSet known = ValueSet::everything();  // From literals.
  double known_guess = 1;                   // For when bounds say nothing about `known`.
  double unknown = 1;
};

class Planner {
 public:
  Planner(Connection& connection, const Table& table, size_t memory, sqlite3_index_info& info)
      : connection_(connection),
        table_(table),
        memory_(static_cast<double>(memory)),
        info_(info),
        table_rows_(std::max(static_cast<double>(table.rows()), 1.0)) {}

  void run() {
    plan_.used_columns = info_.colUsed;
    has_selective_number_ = offers_selective_number();
    for (int index = 0; index < info_.nConstraint; ++index) consider_constraint(index);
    estimate();
    consider_order();
    consider_offset();
    info_.estimatedRows = static_cast<sqlite3_int64>(std::max(rows_, 1.0));
    info_.estimatedCost = cost_;
    plan_.store(info_,
                [&](int column) { return table_.columns()[static_cast<size_t>(column)].name; });
  }

 private:
  ColumnClass class_at(int column) const {
    return column == Plan::rowid ? ColumnClass::numeric
                                 : class_of(table_.columns()[static_cast<size_t>(column)].type);
  }

  // SQLite offers each column of `(s, id) IN (SELECT ...)` just as it does a join's equality. If a
  // table takes the text, SQLite then compares it under the wrong affinity and collation.
  bool may_be_in_row_value(int index) const {
    const auto& constraint = info_.aConstraint[index];
    sqlite3_value* literal = nullptr;
    return constraint.usable != 0 && constraint.op == SQLITE_INDEX_CONSTRAINT_EQ &&
           sqlite3_vtab_in(&info_, index, -1) == 0 &&
           sqlite3_vtab_rhs_value(&info_, index, &literal) != SQLITE_OK;
  }

  // Such text can be left to SQLite, without harm to joins, where a number finds the rows alone.
  bool offers_selective_number() const {
    for (int index = 0; info_.nConstraint > 1 && index < info_.nConstraint; ++index) {
      const int column = info_.aConstraint[index].iColumn;
      if (may_be_in_row_value(index) && class_at(column) == ColumnClass::numeric &&
          rows_per_value(column) <= max_rows_per_selective_value) {
        return true;
      }
    }
    return false;
  }

  void consider_constraint(int index) {
    const auto& constraint = info_.aConstraint[index];
    if (constraint.op == SQLITE_INDEX_CONSTRAINT_LIMIT ||
        constraint.op == SQLITE_INDEX_CONSTRAINT_OFFSET) {
      if (constraint.usable != 0) take_limit_or_offset(index);
      return;
    }
    const ColumnClass column = class_at(constraint.iColumn);
    const bool is_left_to_sqlite =
        has_selective_number_ && column != ColumnClass::numeric && may_be_in_row_value(index);
    const auto comparison =
        is_left_to_sqlite ? std::nullopt : plan_comparison(connection_, info_, index, column);
    const bool is_omitted = comparison && plan_.take(info_, index, *comparison);
    if (!is_omitted && constraint.usable != 0 && constraint.iColumn >= 0 &&
        constraint.iColumn < 64) {
      plan_.rechecked_columns |= uint64_t{1} << constraint.iColumn;
    }
    if (!comparison) {
      sees_every_filter_ = false;
      return;
    }
    const Operator op = comparison->op;
    const bool is_null_test = op == Operator::is_null || op == Operator::is_not_null;
    // Any other constraint may be half of a row value, which SQLite goes on to check itself.
    const bool is_whole = comparison->literal != nullptr || is_null_test || op == Operator::in;
    if (!is_omitted || !is_whole) sees_every_filter_ = false;
    note_for_estimate(constraint.iColumn, *comparison, is_null_test);
  }

  void take_limit_or_offset(int index) {
    const int argument = plan_.take_value(info_, index);
    if (info_.aConstraint[index].op == SQLITE_INDEX_CONSTRAINT_OFFSET) {
      plan_.offset_argument = argument;
      offset_index_ = index;
    } else {
      plan_.limit_argument = argument;
    }
    sqlite3_value* literal = nullptr;
    sqlite3_vtab_rhs_value(&info_, index, &literal);
    const double count = literal != nullptr ? sqlite3_value_double(literal) : 100;
    limit_rows_ += count >= 0 ? count : table_rows_;
  }

  double rows_per_value(int column) const {
    return column == Plan::rowid ? 1 : estimate_rows_per_value(table_, static_cast<size_t>(column));
  }

  double fraction_of_one_value(int column) const { return rows_per_value(column) / table_rows_; }

  void note_for_estimate(int column, const Comparison& comparison, bool is_null_test) {
    const Operator op = comparison.op;
    double guess = 0.25;
    if (op == Operator::equal || op == Operator::is || op == Operator::in) {
      const double one_value = fraction_of_one_value(column);
      guess = std::min(one_value * (op == Operator::in ? assumed_in_list_size : 1), 1.0);
      lookup_fraction_ = std::min(lookup_fraction_.value_or(1), one_value);
    } else if (op == Operator::not_equal || op == Operator::is_not || op == Operator::is_not_null) {
      guess = 0.9;
    } else if (op == Operator::is_null || op == Operator::like || op == Operator::glob) {
      guess = 0.1;
    }
    ColumnEstimate& estimate = estimates_[column];
    if (comparison.literal == nullptr && !is_null_test) {
      // Two unknown bounds are usually a narrow window.
      estimate.unknown *= estimate.unknown == 0.25 && guess == 0.25 ? 1.0 / 16 : guess;
      return;
    }
    estimate.known_guess *= guess;
    estimate.known = estimate.known.intersect(
        make_predicate(connection_, op, comparison.is_exact, class_at(column), comparison.literal)
            .values);
  }

  void estimate() {
    double selected = 1;
    double examined = 1;
    for (const auto& [column, estimate] : estimates_) {
      double fraction = estimate.known_guess;
      const auto index = static_cast<size_t>(column);
      if (column != Plan::rowid && !estimate.known.has_null() &&
          !estimate.known.has_every_value()) {
        fraction = estimate_selectivity(table_, index, estimate.known).value_or(fraction);
      }
      fraction *= estimate.unknown;
      selected *= fraction;
      if (column == Plan::rowid || is_clustered(table_, index))
        examined = std::min(examined, fraction);
    }
    rows_ = table_rows_ * selected;
    // An IN list costs what one of its values does, so that it beats a scan for each.
    cost_ = lookup_fraction_ ? lookup_cost + table_rows_ * *lookup_fraction_ * deliver_row_cost
                             : start_scan_cost + table_rows_ * examined * filter_row_cost +
                                   rows_ * deliver_row_cost;
    // Of two plans that cost the same, the one that takes more over should win.
    cost_ *= 1 + 1.0 / static_cast<double>(plan_.constraints.size() + 1);
  }

  bool has_few_keys(const Query& query) const {
    double keys = 1;
    for (const Plan::Order& key : plan_.order) keys /= fraction_of_one_value(key.column);
    return keys <= std::min(memory_ / 256, double{KeyTally::max_keys}) &&
           suits_tally(table_, query);
  }

  bool sort_fits(int mode) const {
    const Query query = query_of(plan_, table_);
    const auto row_bytes = static_cast<double>(sorted_row_bytes(table_, query));
    if (plan_.limit_argument >= 0 && limit_rows_ * row_bytes * 2 <= std::max(memory_, 1e6))
      return true;
    if (rows_ * row_bytes <= memory_) return true;
    // Neither min() and max() nor a count of few keys stores its rows. If what looks like one of
    // them is a whole sort after all, it takes a few passes.
    const bool may_be_extreme =
        mode == order_by && plan_.order.size() == 1 && std::popcount(plan_.used_columns) <= 1;
    return (may_be_extreme || has_few_keys(query)) && rows_ * row_bytes <= memory_ * 8;
  }

  // Rows are always delivered sorted: before 3.52, SQLite may ask for groups and count on order.
  void consider_order() {
    for (int i = 0; i < info_.nOrderBy; ++i) {
      const auto& key = info_.aOrderBy[i];
      if (!sorts_as_bytes(connection_, class_at(key.iColumn))) return plan_.order.clear();
      plan_.order.push_back({key.iColumn, key.desc != 0});
    }
    if (plan_.order.empty()) return;
    const int mode = sqlite3_vtab_distinct(&info_);
    const int first = plan_.order[0].column;
    if (first != Plan::rowid) {
      if (!sort_fits(mode)) return plan_.order.clear();
      cost_ += rows_ * sort_row_cost;
      // A LIMIT on groups is not offered, and it ends a query early only if groups are small.
      plan_.reads_every_row = mode != order_by && fraction_of_one_value(first) * table_rows_ > 16;
    }
    info_.orderByConsumed = 1;
  }

  // Before 3.46.1, OFFSET is offered despite filters that the table cannot see.
  void consider_offset() {
    plan_.enforces_offset = offset_index_ >= 0 && plan_.offset_argument < 16 &&
                            sees_every_filter_ &&
                            (info_.nOrderBy == 0 || info_.orderByConsumed != 0) &&
                            sqlite3_libversion_number() >= 3046001;
    if (plan_.enforces_offset) info_.aConstraintUsage[offset_index_].omit = 1;
  }

  Connection& connection_;
  const Table& table_;
  double memory_;
  sqlite3_index_info& info_;
  double table_rows_;

  Plan plan_;
  bool sees_every_filter_ = true;
  bool has_selective_number_ = false;
  int offset_index_ = -1;
  double limit_rows_ = 0;
  std::map<int, ColumnEstimate> estimates_;
  std::optional<double> lookup_fraction_;
  double rows_ = 0;
  double cost_ = 0;
};

}  // namespace

void plan_parquet_scan(Connection& connection, const Table& table, size_t memory,
                       sqlite3_index_info& info) {
  Planner(connection, table, memory, info).run();
}

Query query_of(const Plan& plan, const Table& table) {
  Query query;
  for (const Plan::Order& key : plan.order) {
    query.order.push_back(
        {key.column == Plan::rowid ? SortKey::by_position : static_cast<size_t>(key.column),
         key.descending});
  }
  query.reads_every_row = plan.reads_every_row;
  // One bit stands for all columns from the 64th. And a column that an omitted constraint uses
  // counts as used, though SQLite may never ask for its values.
  constexpr size_t shared_bit = 63;
  const bool uses_all = plan.used_columns == UINT64_MAX;
  for (size_t column = 0; column < table.columns().size(); ++column) {
    if ((plan.used_columns >> std::min(column, shared_bit) & 1) == 0) continue;
    bool is_constrained = false;
    bool is_rechecked = column < 64 && (plan.rechecked_columns >> column & 1) != 0;
    for (const Plan::Constraint& constraint : plan.constraints) {
      if (!std::cmp_equal(constraint.column, column)) continue;
      is_constrained = true;
      is_rechecked = is_rechecked || !constraint.is_exact;
    }
    const bool is_named = column < shared_bit || (uses_all && !table.columns()[column].is_hidden());
    (is_rechecked || (is_named && !is_constrained) ? query.columns : query.possible_columns)
        .push_back(column);
  }
  return query;
}

}  // namespace pq::ext
