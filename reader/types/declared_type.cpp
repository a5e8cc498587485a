#include "reader/types/declared_type.h"

#include <algorithm>
#include <array>

#include "reader/base/error.h"
#include "reader/base/text.h"

namespace pq {
namespace {

constexpr std::array plain_types = {
    SqlType::boolean, SqlType::integer, SqlType::real,      SqlType::text, SqlType::blob,
    SqlType::date,    SqlType::time,    SqlType::timestamp, SqlType::uuid, SqlType::json};

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find_first_of(ascii_spaces));
}

// `arguments` is `(p,s)` or `(p)`.
std::optional<DeclaredType> parse_decimal_type(std::string_view arguments) {
  if (!arguments.starts_with('(') || !arguments.ends_with(')')) return std::nullopt;
  arguments = arguments.substr(1, arguments.size() - 2);
  const size_t comma = arguments.find(',');
  const int64_t precision = parse_integer(trim(arguments.substr(0, comma))).value_or(-1);
  const int64_t scale = comma == std::string_view::npos
                            ? 0
                            : parse_integer(trim(arguments.substr(comma + 1))).value_or(-1);
  if (precision < 1 || precision > max_declared_precision || scale < 0 || scale > precision) {
    return std::nullopt;
  }
  return DeclaredType::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

std::string take_name(std::string_view& list) {
  if (!list.empty() && is_quote(list[0])) return take_quoted(list);
  const std::string_view name = first_word(list.substr(0, list.find(',')));
  list.remove_prefix(name.size());
  return std::string(name);
}

// A type runs to the next comma that is outside parentheses.
std::string_view take_type(std::string_view& list) {
  size_t end = list.find_first_of(",(");
  if (end != std::string_view::npos && list[end] == '(') end = list.find(',', list.find(')', end));
  const std::string_view type = list.substr(0, end);
  list.remove_prefix(type.size());
  return trim(type);
}

[[noreturn]] void unknown_type(std::string_view column, std::string_view type) {
  std::string names;
  for (const SqlType known : plain_types) names += concat(DeclaredType{known}.name(), ", ");
  const bool has_space = first_word(type) != type;
  fail(ErrorKind::usage, "types: column ", quote(column), " has the unknown type ", quote(type),
       "; the types are ", names, "and DECIMAL(p,s) with s <= p <= ", max_declared_precision,
       has_space ? ". Put commas between columns, and double quotes round a name with spaces" : "");
}

}  // namespace

DeclaredType DeclaredType::decimal(int precision, int scale) {
  const SqlType whole = precision <= max_narrow_precision ? SqlType::integer : SqlType::any;
  return {.type = scale == 0 ? whole : SqlType::real, .precision = precision, .scale = scale};
}

SqlType DeclaredType::column_type(const MappingOptions& options) const {
  if (scale != 0 && options.decimals_as_text) return SqlType::text;
  return type == SqlType::timestamp && options.timestamp_unit ? SqlType::integer : type;
}

std::string DeclaredType::name() const {
  if (is_decimal()) return concat("DECIMAL(", precision, ",", scale, ")");
  return std::string(first_word(declared_type(type)));
}

std::optional<DeclaredType> parse_declared_type(std::string_view name) {
  name = trim(name);
  for (const SqlType type : plain_types) {
    const std::string_view full = declared_type(type);
    if (equal_ignoring_case(name, full) || equal_ignoring_case(name, first_word(full))) {
      return DeclaredType{type};
    }
  }
  if (equal_ignoring_case(name, "DATETIME")) return DeclaredType{SqlType::timestamp};
  constexpr std::string_view decimal = "DECIMAL";
  if (!equal_ignoring_case(name.substr(0, decimal.size()), decimal)) return std::nullopt;
  return parse_decimal_type(trim(name.substr(decimal.size())));
}

std::vector<DeclaredColumn> parse_declared_columns(std::string_view list) {
  std::vector<DeclaredColumn> columns;
  std::string_view rest = trim(list);
  do {
    std::string name = take_name(rest);
    const std::string_view type_name = take_type(rest);
    if (name.empty() || type_name.empty()) {
      fail(ErrorKind::usage, "types must be a list such as 'a INTEGER, b TEXT', not ", quote(list));
    }
    const std::optional<DeclaredType> type = parse_declared_type(type_name);
    if (!type) unknown_type(name, type_name);
    if (find_declared_type(columns, name) != nullptr) {
      fail(ErrorKind::usage, "types: column ", quote(name), " is given twice");
    }
    columns.push_back({std::move(name), *type});
    if (!rest.empty()) rest = trim(rest.substr(1));
  } while (!rest.empty());
  return columns;
}

const DeclaredType* find_declared_type(std::span<const DeclaredColumn> columns,
                                       std::string_view name) {
  const auto found = std::find_if(columns.begin(), columns.end(), [&](const auto& column) {
    return equal_ignoring_case(column.name, name);
  });
  return found != columns.end() ? &found->type : nullptr;
}

}  // namespace pq
