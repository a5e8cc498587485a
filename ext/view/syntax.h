// As much of a SELECT's structure as it takes to share its work between the reader and SQLite.
// Every piece of text points into the SQL that was parsed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pq::ext {

struct Expression {
  enum class Form : uint8_t {
    literal,
    name,
    operation,  ///< An operator, such as `+`, `not`, `is`, `in`, `between` or `like`.
    call,       ///< Its children are the arguments, and then any FILTER's condition.
    window,     ///< A call with OVER, or a WINDOW clause. Its children are all that it holds.
    choice,     ///< CASE: any base, pairs of WHEN and THEN, and any ELSE.
    cast,
    collate,
    row,
    subquery,
  };

  Form form = Form::literal;
  std::string_view text = {};
  /// In lower case: the operator, the function, the type or the collation.
  std::string word = {};
  std::vector<std::string> names = {};    ///< A name's parts, without quotes.
  std::vector<Expression> children = {};  ///< In the order in which they are written.
  size_t height = 1;

  bool is_negated = false;  ///< As in NOT IN or IS NOT.
  bool is_distinct = false;
  bool has_filter = false;
  bool has_base = false;

  // The rest is filled in by `Scope::resolve`.

  std::optional<size_t> input = std::nullopt;  ///< Of a name that means a column.
  const Expression* aliased = nullptr;         ///< Of a name that means a result column.
  uint64_t tables = 0;                         ///< A bit for each table whose columns it reads.
  bool is_aggregate = false;
  bool has_aggregate = false;  ///< Or a window.
  bool has_subquery = false;
  bool is_deterministic = true;
  bool is_constant = false;  ///< Whether its text alone gives a value, and always the same.

  bool is(std::string_view operation) const { return form == Form::operation && word == operation; }
  size_t argument_count() const { return children.size() - (has_filter ? 1 : 0); }
};

struct ResultColumn {
  Expression value;
  std::optional<std::string> alias;
};

struct TableReference {
  std::optional<std::string> schema;
  std::string name;
  std::optional<std::string> alias;
  bool is_left_joined = false;
  std::optional<Expression> on;
  std::vector<std::string> using_columns;
};

struct OrderTerm {
  Expression value;
  bool is_descending = false;
  std::optional<bool> has_nulls_first;
};

struct Select {
  bool is_distinct = false;
  std::vector<ResultColumn> columns;  ///< Empty for `*`.
  std::vector<TableReference> tables;
  std::optional<Expression> where;
  std::vector<Expression> group_by;
  std::optional<Expression> having;
  std::optional<Expression> windows;
  std::vector<OrderTerm> order_by;
  std::optional<Expression> limit;
  std::optional<Expression> offset;
};

/// These expect SQL that SQLite has accepted, though no text harms them. They throw `Declined` for
/// whatever they do not recognise.
Select parse_select(std::string_view sql);
Expression parse_expression(std::string_view sql);

/// Gives the SQL that stands for a part of an expression, or nothing to look at the part's parts.
using Replacer = std::function<std::optional<std::string>(const Expression&)>;

/// The expression's text with replacements made, and result columns in place of their aliases.
std::string rewrite(const Expression& expression, const Replacer& replace);

}  // namespace pq::ext
