#include "ext/view/host_rules.h"

#include "reader/base/text.h"
#include "reader/compute/declined.h"

namespace pq::ext {

void HostRules::list_functions() {
  enum Column : uint8_t { name, builtin, type, encoding, argument_count, flags };
  try {
    const Statement list = prepare(db_, "PRAGMA function_list");
    while (step(list.get())) {
      const auto at = [&](Column column) { return column_value(list.get(), column); };
      const Function function = {.is_aggregate = at(type).bytes != "s",
                                 .is_deterministic = (at(flags).word & SQLITE_DETERMINISTIC) != 0,
                                 .is_builtin = at(builtin).word != 0};
      overloads_.emplace(ascii_lower(at(name).bytes), Overload{function, at(argument_count).word});
    }
  } catch (const StatementError& error) {
    decline_after(error, "the connection's functions cannot be listed");
  }
}

// SQLite prefers the host's functions to its own, and then a fixed number of arguments to any.
HostRules::Function HostRules::function(const std::string& name, size_t argument_count) {
  if (overloads_.empty()) list_functions();
  std::optional<Function> best;
  int best_rank = -1;
  for (auto [entry, end] = overloads_.equal_range(name); entry != end; ++entry) {
    const auto& [candidate, count] = entry->second;
    if (count >= 0 && std::cmp_not_equal(count, argument_count)) continue;
    const int rank = (candidate.is_builtin ? 0 : 2) + (count >= 0 ? 1 : 0);
    if (rank == best_rank) {
      // They differ in their encodings of text.
      best->is_aggregate = best->is_aggregate || candidate.is_aggregate;
      best->is_deterministic = best->is_deterministic && candidate.is_deterministic;
    } else if (rank > best_rank) {
      best = candidate;
      best_rank = rank;
    }
  }
  if (!best) throw Declined(concat("the function ", quote(name), " is not known"));
  return *best;
}

bool HostRules::is_own_function(const std::string& name, size_t argument_count) {
  if (!function(name, argument_count).is_builtin) return false;
  const auto [entry, is_new] = is_allowed_.try_emplace({name, argument_count});
  if (!is_new) return entry->second;
  // Each of the functions that the reader knows makes something of these arguments.
  const bool is_of_time = name.find("time") != std::string::npos || name == "date" ||
                          name == "julianday" || name == "unixepoch";
  std::string call = name + "(";
  for (size_t i = 0; i < argument_count; ++i) {
    const bool is_modifier = is_of_time && i > (name == "strftime" ? 1 : 0);
    call += concat(i == 0 ? "" : ", ", is_modifier ? "'unixepoch'" : i == 1 ? "2" : "1");
  }
  return entry->second = !evaluate(call + ")").view().is_null();
}

// A column that has become NULL has no type, and is named as it was written.
void HostRules::check_columns_are_visible(std::string_view table_sql,
                                          const std::vector<std::string>& names) const {
  if (names.empty()) return;
  std::string list;
  for (const std::string& name : names) {
    list += concat(list.empty() ? "t." : ", t.", quote_identifier(name));
  }
  const Statement probe =
      try_prepare(db_, concat("SELECT ", list, " FROM ", table_sql, " AS t").c_str());
  if (!probe) decline("the authorizer denies a column");
  const std::vector<std::string> given = column_names(probe.get());
  for (size_t i = 0; i < names.size(); ++i) {
    if (i >= given.size() ||
        (given[i] != names[i] && sqlite3_column_decltype(probe.get(), int(i)) == nullptr)) {
      decline("the authorizer hides a column");
    }
  }
}

Statement HostRules::select(std::string_view expression, const Value& parameter) const try {
  Statement statement = prepare(db_, concat("SELECT ", expression));
  if (sqlite3_bind_parameter_count(statement.get()) != 0) bind(statement.get(), 1, parameter);
  if (!step(statement.get())) decline("the authorizer ignores SELECT");
  return statement;
} catch (const StatementError& error) {
  decline_after(error, "a constant cannot be computed");
}

OwnedValue HostRules::evaluate(std::string_view expression, const Value& parameter) const {
  return OwnedValue(column_value(select(expression, parameter).get(), 0));
}

std::optional<OwnedValue> HostRules::evaluate_plain(std::string_view expression) const {
  const Statement statement = select(expression, {});
  if (sqlite3_value_subtype(sqlite3_column_value(statement.get(), 0)) != 0) return std::nullopt;
  return OwnedValue(column_value(statement.get(), 0));
}

std::optional<TimeReading> HostRules::time_reading() {
  if (!is_own_function("strftime", 2) || !is_own_function("julianday", 1)) return std::nullopt;
  if (!rounded_time_) {
    rounded_time_ = evaluate(
        "strftime('%m-%d %H:%M:%S %j %w %s', '1970-01-31 23:59:59.9999') || "
        "(julianday('1970-01-01 00:00:00.0016') = julianday('1970-01-01 00:00:00.002'))");
  }
  const std::string_view seen = rounded_time_->view().bytes;
  if (seen == "01-31 23:59:59 031 6 26783991") return TimeReading::capped;
  if (seen == "01-31 23:59:59 031 0 26784001") return TimeReading::rounded;
  return std::nullopt;
}

}  // namespace pq::ext
