#include <algorithm>
#include <list>

#include "ext/planning/pattern.h"
#include "ext/view/view_plan.h"
#include "reader/compute/conditions.h"
#include "reader/compute/declined.h"

namespace pq::ext {
namespace {

using Terms = std::list<const Expression*>;

uint64_t bit_of(size_t table) { return uint64_t{1} << table; }

void add_terms(const Expression& condition, Terms& terms) {
  if (condition.is("and")) {
    for (const Expression& child : condition.children) add_terms(child, terms);
    return;
  }
  if (condition.has_subquery) decline("WHERE or ON has a subquery");
  if (!condition.is_deterministic) decline("WHERE or ON has a function that is not deterministic");
  terms.push_back(&condition);
}

// Starts from the Parquet table, and joins each other table once an equality ties it to those
// before. Every term is tested as soon as its tables are there.
class RowPlanner {
 public:
  RowPlanner(const Select& select, const Scope& scope, Translator& translator, ViewPlan& plan)
      : select_(select),
        scope_(scope),
        translator_(translator),
        plan_(plan),
        program_(plan.query.program),
        joined_(bit_of(scope.parquet_index())) {
    for (const Input& input : scope.inputs()) {
      time_lengths_.push_back(input.parquet_type == SqlType::date        ? 10
                              : input.parquet_type == SqlType::timestamp ? 19
                                                                         : 0);
    }
  }

  std::vector<const Expression*> plan() {
    for (const TableReference& table : select_.tables) {
      if (table.on && !table.is_left_joined) add_terms(*table.on, terms_);
    }
    if (select_.where) add_terms(*select_.where, terms_);
    std::vector<NodeId> conditions = take_ready_conditions();
    std::erase_if(conditions, [&](NodeId condition) { return filter_scan(condition); });
    plan_.query.condition = all_of(conditions);
    for (size_t count = 1; count < select_.tables.size(); ++count) {
      size_t table = 0;
      while (table < select_.tables.size() && !try_joining(table)) ++table;
      if (table == select_.tables.size()) decline("a join is not on equality alone");
    }
    return left_over_;
  }

 private:
  std::optional<NodeId> all_of(std::span<const NodeId> conditions) {
    if (conditions.size() < 2)
      return conditions.empty() ? std::nullopt : std::optional(conditions[0]);
    const size_t half = conditions.size() / 2;
    return program_.add(Op::logical_and,
                        {*all_of(conditions.first(half)), *all_of(conditions.subspan(half))});
  }

  std::vector<NodeId> take_ready_conditions() {
    std::vector<NodeId> conditions;
    terms_.remove_if([&](const Expression* term) {
      if ((term->tables & ~joined_) != 0) return false;
      if (const std::optional<NodeId> condition = translator_.translate_condition(*term)) {
        conditions.push_back(*condition);
      } else {
        left_over_.push_back(term);
      }
      return true;
    });
    return conditions;
  }

  // Gives the scan what it can use of a condition. True if that says it all.
  bool filter_scan(NodeId condition) {
    const auto filter = [&](NodeId input, Predicate predicate) {
      add_filter(plan_.query.filters, program_.index_of(input), std::move(predicate));
    };
    const Node& node = program_[condition];
    if ((node.op == Op::like || node.op == Op::glob) && node.constants.size() == 1) {
      const NodeId text = node.arguments[0];
      if (program_[text].op == Op::input &&
          scope_.inputs()[program_.index_of(text)].affinity == Affinity::text) {
        filter(text, (node.op == Op::like ? like_prefilter : glob_prefilter)(node.text(0)));
      }
      return false;
    }
    const std::optional<ValueTest> test = as_value_test(program_, condition);
    if (!test) return false;
    if (program_[test->subject].op == Op::input) {
      filter(test->subject, Predicate::of(test->values));
      return true;
    }
    if (const std::optional<ValueTest> wider = widen_to_time(program_, *test, time_lengths_)) {
      filter(wider->subject, Predicate::of(wider->values));
    }
    return false;
  }

  uint64_t tables_of(NodeId id) const {
    uint64_t tables = 0;
    for (const size_t input : program_.inputs_of({id})) {
      tables |= bit_of(scope_.inputs()[input].table);
    }
    return tables;
  }

  bool add_key(const Expression& term, size_t table, Join& join, JoinedTable& joined) {
    const std::optional<NodeId> condition = translator_.translate_condition(term);
    if (!condition || program_[*condition].op != Op::equal) return false;
    NodeId theirs = program_[*condition].arguments[0];
    NodeId ours = program_[*condition].arguments[1];
    if (tables_of(theirs) != bit_of(table)) std::swap(theirs, ours);
    if (tables_of(theirs) != bit_of(table) || (tables_of(ours) & ~joined_) != 0) return false;
    join.keys.push_back(ours);
    joined.keys.push_back(theirs);
    return true;
  }

  // In a left join, a row that fails these matches nothing, as one with a NULL key does.
  bool fold_into_key(const Terms& terms, Join& join) {
    std::vector<NodeId> conditions;
    for (const Expression* term : terms) {
      const std::optional<NodeId> condition = translator_.translate_condition(*term);
      if (!condition || (term->tables & ~joined_) != 0) return false;
      conditions.push_back(*condition);
    }
    if (const std::optional<NodeId> all = all_of(conditions)) {
      join.keys[0] = program_.add(Op::choose, {*all, join.keys[0], program_.constant({})});
    }
    return true;
  }

  bool try_joining(size_t table) {
    if ((joined_ & bit_of(table)) != 0) return false;
    const TableReference& reference = select_.tables[table];
    Terms terms = reference.is_left_joined ? Terms() : terms_;
    if (reference.is_left_joined && reference.on) add_terms(*reference.on, terms);
    Join join = {.is_left = reference.is_left_joined};
    JoinedTable joined;
    std::string where;
    terms.remove_if([&](const Expression* term) {
      if (term->tables != bit_of(table)) return add_key(*term, table, join, joined);
      where += concat(where.empty() ? " WHERE (" : " AND (", on_own_table(*term), ")");
      return true;
    });
    if (join.keys.empty() || (join.is_left && !fold_into_key(terms, join))) return false;
    if (!join.is_left) terms_ = std::move(terms);
    joined_ |= bit_of(table);
    join.condition = all_of(take_ready_conditions());

    for (size_t input = 0; input < scope_.inputs().size(); ++input) {
      if (scope_.inputs()[input].table != table) continue;
      joined.select += concat(joined.selected.empty() ? "SELECT " : ", ", column_sql(input));
      joined.selected.push_back(input);
    }
    joined.select += concat(" FROM ", scope_.table_sql(table), " AS t", where);
    plan_.query.joins.push_back(std::move(join));
    plan_.joined_tables.push_back(std::move(joined));
    return true;
  }

  std::string column_sql(size_t input) const {
    return "t." + quote_identifier(scope_.inputs()[input].name);
  }

  std::string on_own_table(const Expression& term) const {
    return rewrite(term, [&](const Expression& part) {
      return part.input ? std::optional(column_sql(*part.input)) : std::nullopt;
    });
  }

  const Select& select_;
  const Scope& scope_;
  Translator& translator_;
  ViewPlan& plan_;
  Program& program_;
  std::vector<size_t> time_lengths_;
  uint64_t joined_;
  Terms terms_;  // Of WHERE and of inner joins, until they have found their place.
  std::vector<const Expression*> left_over_;
};

}  // namespace

std::vector<const Expression*> plan_rows(const Select& select, const Scope& scope,
                                         Translator& translator, ViewPlan& plan) {
  return RowPlanner(select, scope, translator, plan).plan();
}

}  // namespace pq::ext
