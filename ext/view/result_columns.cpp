#include "ext/view/result_columns.h"

#include <algorithm>
#include <array>

#include "reader/compute/declined.h"

namespace pq::ext {
namespace {

using enum AggregateFunction;

// In the order of `AggregateFunction`.
constexpr std::array<std::string_view, 6> aggregate_names = {"count", "sum", "total",
                                                             "avg",   "min", "max"};

// A column has an affinity and a collation, which the value of most expressions lacks.
std::string as_plain_value(const std::string& column) {
  return concat("CASE WHEN 1 THEN ", column, " END");
}

template <class T>
size_t index_adding(std::vector<T>& items, const T& item) {
  const auto index = static_cast<size_t>(std::ranges::find(items, item) - items.begin());
  if (index == items.size()) items.push_back(item);
  return index;
}

}  // namespace

std::string ResultColumns::key_sql(const Operand& value) {
  std::vector<GroupKey>& keys = query_.keys;
  const auto index = std::ranges::find(keys, value.id, &GroupKey::value) - keys.begin();
  if (index == std::ssize(keys)) keys.push_back({value.id});
  std::string column = concat("g.k", index);
  if (value.affinity == Affinity::none) {
    return value.collation.empty() ? as_plain_value(column) : concat("(+", column, ")");
  }
  if (query_.program[value.id].op == Op::input) return column;
  return concat("CAST(", value.collation.empty() ? as_plain_value(column) : column, " AS ",
                type_with(value.affinity), ")");
}

std::string ResultColumns::row_sql(const Expression& expression) {
  if (!expression.is_deterministic) decline("it uses a function that is not deterministic on rows");
  if (expression.has_aggregate) decline("it has a window but no GROUP BY");
  std::unordered_map<const Expression*, Operand> coarser;
  return rewrite(expression, [&](const Expression& part) -> std::optional<std::string> {
    if (part.tables == 0) return std::nullopt;
    if (const auto found = coarser.find(&part); found != coarser.end()) {
      return key_sql(found->second);
    }
    if (const std::optional<Operand> value = translator_.translate(part)) return key_sql(*value);
    for (size_t i = 0; i < std::min<size_t>(part.children.size(), 2); ++i) {
      if (auto time = translator_.coarser_time(part, i)) coarser[&part.children[i]] = *time;
    }
    return std::nullopt;
  });
}

std::string ResultColumns::column_of(const Aggregate& aggregate) {
  return concat("g.a", index_adding(query_.aggregates, aggregate));
}

std::optional<Aggregate> ResultColumns::as_readers_aggregate(const Expression& call,
                                                             AggregateFunction function) {
  Program& program = query_.program;
  Aggregate aggregate = {function, program.integer(1), call.is_distinct && function < min};
  if (call.argument_count() != 0) {
    const std::optional<Operand> value = translator_.translate(call.children[0]);
    if (!value || (!value->compares_as_bytes() && (call.is_distinct || function >= min))) {
      return std::nullopt;
    }
    // Of 1 and 1.0, the first to come decides the type of a DISTINCT sum.
    if (is_sum(function) && (value->may_be_words ||
                             (call.is_distinct && value->may_be_integer && value->may_be_real))) {
      return std::nullopt;
    }
    aggregate.argument = value->id;
  }
  if (call.has_filter) {
    const std::optional<NodeId> filter = translator_.translate_condition(call.children.back());
    if (!filter) return std::nullopt;
    aggregate.argument =
        program.add(Op::choose, {*filter, aggregate.argument, program.constant({})});
  }
  return aggregate;
}

// Each result stands for as many rows as it counts.
std::string ResultColumns::aggregate_of_keys_sql(const Expression& call,
                                                 AggregateFunction function) {
  if (call.tables == 0) decline("an aggregate reads no column");
  has_aggregate_of_keys_ = true;
  const std::string value = call.argument_count() != 0 ? row_sql(call.children[0]) : "1";
  const std::string filter =
      call.has_filter ? concat(" FILTER (WHERE ", row_sql(call.children.back()), ")") : "";
  if (function >= min || call.is_distinct) {
    return concat(is_sum(function) ? "parquet_view_" : "", call.word,
                  call.is_distinct ? "(DISTINCT " : "(", value, ")", filter);
  }
  const std::string rows = column_of({count, query_.program.integer(1)});
  if (function != count)
    return concat("parquet_view_", call.word, "(", value, ", ", rows, ")", filter);
  return concat("parquet_view_count(CASE WHEN (", value, ") IS NOT NULL THEN ", rows, " END)",
                filter);
}

std::string ResultColumns::aggregate_sql(const Expression& call, Results form) {
  const auto* known = std::ranges::find(aggregate_names, call.word);
  if (known == aggregate_names.end() || !rules_.is_own_function(call.word, call.argument_count())) {
    throw Declined(concat("it uses the aggregate ", quote(call.word),
                          known != aggregate_names.end() ? ", which the host has replaced" : ""));
  }
  const auto function = static_cast<AggregateFunction>(known - aggregate_names.begin());
  const std::optional<Aggregate> aggregate = as_readers_aggregate(call, function);
  if (!aggregate) return aggregate_of_keys_sql(call, function);
  const std::string column = column_of(*aggregate);
  aggregate_indexes_[&call] = index_adding(query_.aggregates, *aggregate);
  if (form == Results::final) return as_plain_value(column);
  if (function >= min) return concat(call.word, "(", column, ")");
  if (aggregate->is_distinct) {
    return concat(function == count ? "" : "parquet_view_", call.word, "(DISTINCT ", column, ")");
  }
  return concat("parquet_view_", call.word, function == count ? "(" : "(NULL, NULL, ", column, ")");
}

std::optional<size_t> ResultColumns::aggregate_index(const Expression& expression) const {
  const auto found =
      aggregate_indexes_.find(expression.aliased != nullptr ? expression.aliased : &expression);
  return found != aggregate_indexes_.end() ? std::optional(found->second) : std::nullopt;
}

std::string ResultColumns::declaration() const {
  std::string columns;
  for (size_t i = 0; i < query_.keys.size(); ++i) {
    columns += concat("k", i);
    const NodeId key = query_.keys[i].value;
    if (query_.program[key].op == Op::input) {
      const Input& input = scope_.inputs()[query_.program.index_of(key)];
      columns +=
          concat(" ", type_with(input.affinity), " COLLATE ", quote_identifier(input.collation));
    }
    columns += ", ";
  }
  for (size_t i = 0; i < query_.aggregates.size(); ++i) columns += concat("a", i, ", ");
  return columns + "place";
}

}  // namespace pq::ext
