#include <algorithm>

#include "ext/view/result_columns.h"
#include "reader/base/text.h"

namespace pq::ext {
namespace {

// Beyond this, keeping the leaders in order costs about as much as it saves.
constexpr int64_t max_leaders = 10'000;

// Takes over comparisons of a count or a sum with a number. Returns whether that was all.
bool filter_results(const Expression& condition, const ResultColumns& columns,
                    Translator& translator, AggregateQuery& query) {
  if (condition.is("and")) {
    bool is_whole = true;
    for (const Expression& term : condition.children) {
      is_whole = filter_results(term, columns, translator, query) && is_whole;
    }
    return is_whole;
  }
  const bool is_above = condition.is(">") || condition.is(">=");
  if (!is_above && !condition.is("<") && !condition.is("<=") && !condition.is("=")) return false;
  const std::optional<size_t> aggregate = columns.aggregate_index(condition.children[0]);
  const std::optional<Operand> bound = translator.translate(condition.children[1]);
  if (!aggregate || query.aggregates[*aggregate].function >= AggregateFunction::min || !bound ||
      !query.program.is_constant(bound->id) || !is_number(query.program.value_of(bound->id).kind)) {
    return false;
  }
  const Value number = query.program.value_of(bound->id);
  const bool is_inclusive = condition.word.ends_with('=');
  add_filter(query.result_filters, *aggregate,
             Predicate::of(condition.is("=") ? ValueSet::only(number)
                           : is_above        ? ValueSet::above(number, is_inclusive)
                                             : ValueSet::below(number, is_inclusive)));
  return true;
}

bool has_window(const Expression& expression) {
  return expression.form == Expression::Form::window ||
         std::ranges::any_of(expression.children, has_window);
}

// How many rows the SELECT looks at, if that is plain to see and not many.
std::optional<size_t> rows_wanted(const Select& select) {
  if (!select.limit || select.is_distinct ||
      std::ranges::any_of(select.columns, has_window, &ResultColumn::value) ||
      std::ranges::any_of(select.order_by, has_window, &OrderTerm::value)) {
    return std::nullopt;
  }
  const int64_t limit = parse_integer(select.limit->text).value_or(-1);
  const int64_t offset = select.offset ? parse_integer(select.offset->text).value_or(-1) : 0;
  if (limit < 1 || offset < 0 || std::max(limit, offset) > max_leaders) return std::nullopt;
  return limit + offset;
}

}  // namespace

void plan_shortlist(const Select& select, const ResultColumns& columns, Translator& translator,
                    AggregateQuery& query) {
  if (select.having && !filter_results(*select.having, columns, translator, query)) return;
  const std::optional<size_t> count = rows_wanted(select);
  if (!count || select.order_by.empty()) return;
  const OrderTerm& first = select.order_by[0];
  if (first.has_nulls_first == first.is_descending) return;
  const auto position = static_cast<size_t>(parse_integer(first.value.text).value_or(0));
  const bool is_position = position >= 1 && position <= select.columns.size();
  if (const std::optional<size_t> aggregate =
          columns.aggregate_index(is_position ? select.columns[position - 1].value : first.value)) {
    query.leaders = {*aggregate, first.is_descending, *count};
  }
}

}  // namespace pq::ext
