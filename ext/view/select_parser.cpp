#include "ext/view/expression_parser.h"
#include "reader/compute/declined.h"

namespace pq::ext {
namespace {

std::optional<std::string> take_alias(ExpressionParser& in) {
  if (in.accept("as") || in.is_name()) return in.take_name();
  return std::nullopt;
}

TableReference take_table(ExpressionParser& in) {
  if (in.peek().is("(")) decline("it reads from a subquery");
  TableReference table;
  table.name = in.take_name();
  if (in.accept(".")) table.schema = std::exchange(table.name, in.take_name());
  if (in.peek().is("(")) decline("it reads from a table-valued function");
  table.alias = take_alias(in);
  if (in.accept("on")) {
    table.on = in.take_expression();
  } else if (in.accept("using")) {
    in.expect("(");
    do {
      table.using_columns.push_back(in.take_name());
    } while (in.accept(","));
    in.expect(")");
  }
  return table;
}

void take_tables(ExpressionParser& in, Select& select) {
  select.tables.push_back(take_table(in));
  while (in.is_at_any({",", "join", "inner", "cross", "left"})) {
    const bool is_left = in.accept("left");
    if (is_left) {
      in.accept("outer");
    } else if (!in.accept("inner")) {
      in.accept("cross");
    }
    if (!in.accept(",")) in.expect("join");
    select.tables.emplace_back(take_table(in)).is_left_joined = is_left;
  }
  if (in.is_at_any({"natural", "right", "full"})) decline("a join is NATURAL, RIGHT or FULL");
}

void take_ending(ExpressionParser& in, Select& select) {
  if (in.is_at_any({"union", "intersect", "except"})) decline("it is a compound SELECT");
  if (in.accept("order")) {
    in.expect("by");
    do {
      select.order_by.push_back(in.take_order_term());
    } while (in.accept(","));
  }
  if (in.accept("limit")) {
    select.limit = in.take_expression();
    if (in.accept("offset")) {
      select.offset = in.take_expression();
    } else if (in.accept(",")) {
      select.offset = std::exchange(select.limit, in.take_expression());
    }
  }
  in.expect_end();
}

}  // namespace

Select parse_select(std::string_view sql) {
  ExpressionParser in(sql);
  Select select;
  in.expect("select");
  select.is_distinct = in.accept("distinct");
  if (!select.is_distinct) in.accept("all");
  if (!in.accept("*")) {
    do {
      Expression value = in.take_expression();
      select.columns.push_back({std::move(value), take_alias(in)});
    } while (in.accept(","));
  }
  if (in.peek().type == Token::Type::end) decline("it reads no Parquet table");
  in.expect("from");
  take_tables(in, select);
  if (in.accept("where")) select.where = in.take_expression();
  if (in.accept("group")) {
    in.expect("by");
    do {
      select.group_by.push_back(in.take_expression());
    } while (in.accept(","));
  }
  if (in.accept("having")) select.having = in.take_expression();
  if (in.accept("window")) select.windows = in.take_windows();
  take_ending(in, select);
  return select;
}

}  // namespace pq::ext
