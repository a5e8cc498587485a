#include <algorithm>
#include <set>

#include "ext/view/result_columns.h"
#include "reader/base/text.h"
#include "reader/compute/declined.h"

namespace pq::ext {
namespace {

using Form = Expression::Form;

const Expression& strip_collate(const Expression& term) {
  const Expression* bare = &term;
  while (bare->form == Form::collate) bare = &bare->children[0];
  return *bare;
}

bool has_aggregate_call(const Expression& expression) {
  return expression.is_aggregate || std::ranges::any_of(expression.children, has_aggregate_call);
}

// The same for two expressions only if they mean the same.
std::string spelling_of(const Expression& expression) {
  const Expression& meant = expression.aliased != nullptr ? *expression.aliased : expression;
  return rewrite(meant, [](const Expression& part) {
    return part.input ? std::optional(concat("#", *part.input)) : std::nullopt;
  });
}

void append_item(std::string& sql, std::string_view opening, bool is_first,
                 const std::string& item) {
  sql += concat(is_first ? opening : ", ", item);
}

class GroupPlanner {
 public:
  GroupPlanner(const Select& select, const Scope& scope, HostRules& rules, Translator& translator,
               ViewPlan& plan)
      : select_(select),
        scope_(scope),
        translator_(translator),
        plan_(plan),
        columns_(scope, rules, translator, plan.query),
        aggregates_(!select.group_by.empty() ||
                    std::ranges::any_of(select.columns, has_aggregate_call, &ResultColumn::value)) {
  }

  void plan(const std::vector<const Expression*>& left_over) {
    if (!aggregates_ && !select_.is_distinct) decline("it does not aggregate");
    aggregates_ ? plan_group_by() : plan_distinct();
    for (const Expression* term : left_over) {
      where_ += concat(where_.empty() ? " WHERE (" : " AND (", columns_.row_sql(*term), ")");
    }
    plan_.after_partial_results = finish(Results::partial);
    // SQLite takes such a column from the row with the extreme, which the reader does not keep.
    if (has_bare_parquet_column_ && has_extreme_) {
      decline("a column is neither grouped nor aggregated, beside min() or max()");
    }
    AggregateQuery& query = plan_.query;
    query.takes_final_results = are_keys_exact_ && left_over.empty() &&
                                !columns_.has_aggregate_of_keys() &&
                                query.keys.size() == grouping_keys_.size();
    if (query.takes_final_results) {
      plan_.after_final_results = finish(Results::final);
      plan_shortlist(select_, columns_, translator_, query);
    }
    plan_.declaration = columns_.declaration();
  }

 private:
  // Notes that rows are grouped by this, and returns its SQL.
  std::string group_by(const Expression& term) {
    grouping_terms_.insert(spelling_of(term));
    const std::optional<Operand> key = translator_.translate(term);
    if (!key && term.tables == 0) decline("it groups by something that reads no column");
    if (key) grouping_keys_.insert(key->id);
    are_keys_exact_ = are_keys_exact_ && key && key->compares_as_bytes();
    return key ? columns_.key_sql(*key) : columns_.row_sql(term);
  }

  void plan_distinct() {
    for (const ResultColumn& column : select_.columns) group_by(column.value);
    plan_.query.is_sorted = false;
  }

  void plan_group_by() {
    std::vector<GroupKey>& keys = plan_.query.keys;
    for (size_t i = 0; i < select_.group_by.size(); ++i) {
      const Expression& written = select_.group_by[i];
      const Expression& bare = strip_collate(written);
      const auto position = static_cast<size_t>(parse_integer(bare.text).value_or(0));
      const bool is_position = position >= 1 && position <= select_.columns.size();
      const Expression& meant = is_position ? select_.columns[position - 1].value : bare;
      if (!is_position && bare.is_constant && bare.aliased == nullptr)
        decline("GROUP BY has a constant, which may be a position");
      const size_t known_keys = keys.size();
      append_item(group_by_, " GROUP BY ", i == 0, rewrite(written, [&](const Expression& part) {
                    return &part == &bare ? std::optional("(" + group_by(meant) + ")")
                                          : std::nullopt;
                  }));
      are_keys_exact_ = are_keys_exact_ && &bare == &written;
      // SQLite lends GROUP BY the directions of an ORDER BY that is as long, which decides ties.
      if (select_.order_by.size() == select_.group_by.size() && keys.size() > known_keys) {
        keys.back().is_descending = select_.order_by[i].is_descending;
      }
    }
  }

  std::string group_sql(const Expression& expression, Results form) {
    return rewrite(expression, [&](const Expression& part) -> std::optional<std::string> {
      if (part.is_aggregate) {
        has_extreme_ = has_extreme_ || part.word == "min" || part.word == "max";
        return columns_.aggregate_sql(part, form);
      }
      if (part.form == Form::window && !aggregates_) decline("it has a window but no GROUP BY");
      if (part.tables == 0 || part.has_aggregate) return std::nullopt;
      if (grouping_terms_.contains(spelling_of(part))) return columns_.row_sql(part);
      const std::optional<Operand> value = translator_.translate(part);
      if (value && grouping_keys_.contains(value->id)) return columns_.key_sql(*value);
      if (!part.input) return std::nullopt;
      has_bare_parquet_column_ |= scope_.inputs()[*part.input].parquet_type.has_value();
      return columns_.key_sql(*value);
    });
  }

  std::string order_sql(const OrderTerm& term, Results form) {
    const Expression& bare = strip_collate(term.value);
    const auto aliased = std::ranges::find(
        select_.columns, bare.aliased, [](const ResultColumn& column) { return &column.value; });
    std::string sql;
    if (aliased != select_.columns.end()) {
      sql = rewrite(term.value, [&](const Expression& part) {
        const auto position = aliased - select_.columns.begin() + 1;
        return &part == &bare ? std::optional(concat(position)) : std::nullopt;
      });
    } else if (bare.tables == 0 && !bare.is_constant && !bare.has_aggregate && !bare.has_subquery &&
               bare.is_deterministic) {
      decline("ORDER BY has the alias of a constant");  // Spelt out, it might be a position.
    } else {
      sql = group_sql(term.value, form);
    }
    if (term.is_descending) sql += " DESC";
    if (term.has_nulls_first) sql += *term.has_nulls_first ? " NULLS FIRST" : " NULLS LAST";
    return sql;
  }

  Finish finish(Results form) {
    const bool is_final = form == Results::final;
    Finish sql;
    const bool keeps_distinct = select_.is_distinct && (aggregates_ || !is_final);
    for (const ResultColumn& column : select_.columns) {
      append_item(sql.head, keeps_distinct ? "SELECT DISTINCT " : "SELECT ", sql.head.empty(),
                  group_sql(column.value, form));
    }
    if (!is_final) sql.tail = where_ + group_by_;
    if (select_.having)
      sql.tail += (is_final ? " WHERE " : " HAVING ") + group_sql(*select_.having, form);
    if (select_.windows) sql.tail += " WINDOW " + group_sql(*select_.windows, form);
    for (const OrderTerm& term : select_.order_by) {
      append_item(sql.tail, " ORDER BY ", &term == select_.order_by.data(), order_sql(term, form));
    }
    // Sorting also makes SQLite take in all results before it gives a row, and so lets the reader
    // decline until its last.
    if (!aggregates_ && !is_final && select_.order_by.empty()) sql.tail += " ORDER BY g.place";
    if (select_.limit) sql.tail += concat(" LIMIT ", select_.limit->text);
    if (select_.offset) sql.tail += concat(" OFFSET ", select_.offset->text);
    return sql;
  }

  const Select& select_;
  const Scope& scope_;
  Translator& translator_;
  ViewPlan& plan_;
  ResultColumns columns_;
  bool aggregates_;  // If not, it is a SELECT DISTINCT.

  std::set<std::string> grouping_terms_;
  std::set<NodeId> grouping_keys_;
  bool are_keys_exact_ = true;  // Whether the reader's groups are those that the SELECT means.
  bool has_bare_parquet_column_ = false;
  bool has_extreme_ = false;
  std::string where_;
  std::string group_by_;
};

}  // namespace

void plan_groups(const Select& select, const Scope& scope, HostRules& rules, Translator& translator,
                 const std::vector<const Expression*>& left_over, ViewPlan& plan) {
  GroupPlanner(select, scope, rules, translator, plan).plan(left_over);
}

}  // namespace pq::ext
