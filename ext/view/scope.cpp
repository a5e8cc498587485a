#include "ext/view/scope.h"

#include <algorithm>
#include <array>

#include "ext/host/tokens.h"
#include "reader/base/text.h"
#include "reader/compute/declined.h"

namespace pq::ext {
namespace {

using Form = Expression::Form;

const char* schema_of(const TableReference& table) {
  return table.schema ? table.schema->c_str() : nullptr;
}

bool is_rowid(std::string_view name) {
  const std::string lower = ascii_lower(name);
  return lower == "rowid" || lower == "oid" || lower == "_rowid_";
}

bool is_in_select_star(sqlite3* db, const std::string& table_sql, std::string_view column) {
  const Statement all = try_prepare(db, ("SELECT * FROM " + table_sql).c_str());
  return all && std::ranges::any_of(column_names(all.get()), [&](const std::string& name) {
           return equal_ignoring_case(name, column);
         });
}

void inherit(Expression& whole, const Expression& part) {
  whole.tables |= part.tables;
  whole.has_aggregate |= part.has_aggregate;
  whole.has_subquery |= part.has_subquery;
  whole.is_deterministic &= part.is_deterministic;
  whole.is_constant &= part.is_constant;
}

}  // namespace

Affinity affinity_of(std::string_view type) {
  const std::string lower = ascii_lower(type);
  const auto has = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
  if (has("int")) return Affinity::integer;
  if (has("char") || has("clob") || has("text")) return Affinity::text;
  if (has("blob") || type.empty()) return Affinity::blob;
  return has("real") || has("floa") || has("doub") ? Affinity::real : Affinity::numeric;
}

std::string_view type_with(Affinity affinity) {
  constexpr std::array<std::string_view, 6> types = {"", "", "TEXT", "NUM", "INT", "REAL"};
  return types[static_cast<size_t>(affinity)];
}

bool stands_alone(sqlite3* db, std::string_view query) {
  // SQLite takes a name in double quotes that it cannot find for a string, but not one in these.
  std::string strict;
  for (const Token& token : tokenize(query)) {
    if (!token.text.starts_with('"')) {
      strict += concat(token.text, " ");
      continue;
    }
    strict += '`';
    for (const char c : token.unquoted()) strict.append(c == '`' ? 2 : 1, c);
    strict += "` ";
  }
  return try_prepare(db, strict.c_str()) != nullptr;
}

Scope::Scope(Connection& connection, HostRules& rules, Select& select)
    : rules_(rules), select_(select) {
  find_parquet_table(connection);
  if (select.columns.empty()) spell_out_columns();
  for (ResultColumn& column : select.columns) resolve(column.value, false);
  for (size_t table = 0; table < select.tables.size(); ++table) {
    spell_out_using(table);
    if (select.tables[table].on) resolve(*select.tables[table].on, true);
  }
  for (std::optional<Expression>* clause : {&select.where, &select.having}) {
    if (*clause) resolve(**clause, true);
  }
  // Which names a window's definition sees depends on where it is used.
  for (std::optional<Expression>* clause : {&select.windows, &select.limit, &select.offset}) {
    if (*clause) resolve(**clause, false);
  }
  for (Expression& term : select.group_by) resolve(term, true);
  for (OrderTerm& term : select.order_by) resolve_order_term(term.value);
  check_reading_is_allowed();
}

std::string Scope::table_sql(size_t table) const {
  const TableReference& reference = select_.tables[table];
  return (reference.schema ? quote_identifier(*reference.schema) + "." : "") +
         quote_identifier(reference.name);
}

std::string Scope::column_sql(size_t table, std::string_view name) const {
  const TableReference& reference = select_.tables[table];
  return concat(quote_identifier(reference.alias.value_or(reference.name)), ".",
                quote_identifier(name));
}

// SQLite itself says what a name means: planning a query of it reaches the table, if it is ours.
void Scope::find_parquet_table(Connection& connection) {
  for (size_t table = 0; table < select_.tables.size(); ++table) {
    const TableReference& reference = select_.tables[table];
    if (sqlite3_table_column_metadata(connection.db(), schema_of(reference), reference.name.c_str(),
                                      nullptr, nullptr, nullptr, nullptr, nullptr,
                                      nullptr) != SQLITE_OK) {
      throw Declined(concat(quote(reference.name), " is not a table"));
    }
    connection.tables().take_last_planned();
    Statement probe = try_prepare(connection.db(), ("SELECT 1 FROM " + table_sql(table)).c_str());
    if (!probe) throw Declined(concat(quote(reference.name), " cannot be read by itself"));
    auto* planned = static_cast<FileTable*>(connection.tables().take_last_planned());
    if (planned == nullptr || !planned->is_parquet()) continue;
    if (parquet_table_ != nullptr) decline("it joins two Parquet tables");
    if (reference.is_left_joined) decline("the Parquet table is on the right of a LEFT JOIN");
    parquet_index_ = table;
    parquet_table_ = static_cast<ParquetTable*>(planned);
    parquet_statement_ = std::move(probe);
  }
  if (parquet_table_ == nullptr) decline("it reads no Parquet table");
  parquet_columns_ = parquet_table_->record().choices.columns;
  for (const TableColumn& column : parquet_columns_) {
    inputs_.push_back({.table = parquet_index_,
                       .name = column.name,
                       .affinity = affinity_of(declared_type(column.type)),
                       .parquet_type = column.type});
  }
  is_read_.resize(inputs_.size());
}

Expression Scope::parse(std::string sql) {
  return parse_expression(spelt_out_.emplace_back(std::move(sql)));
}

void Scope::spell_out_columns() {
  if (!select_.is_distinct && select_.group_by.empty()) decline("it does not aggregate");
  if (select_.tables.size() > 1) decline("it selects * from a join");
  for (const TableColumn& column : parquet_columns_) {
    if (column.is_hidden()) continue;
    select_.columns.push_back({parse(column_sql(0, column.name)), std::nullopt});
  }
}

void Scope::spell_out_using(size_t table) {
  std::string terms;
  for (const std::string& name : select_.tables[table].using_columns) {
    size_t earlier = 0;
    while (earlier < table && !find_column(earlier, name)) ++earlier;
    terms += concat(terms.empty() ? "" : " AND ", column_sql(earlier, name), " = ",
                    column_sql(table, name));
  }
  if (!terms.empty()) select_.tables[table].on = parse(std::move(terms));
}

std::optional<size_t> Scope::find_column(size_t table, const std::string& name) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i].table == table && equal_ignoring_case(inputs_[i].name, name)) return i;
  }
  const TableReference& reference = select_.tables[table];
  const char* type = nullptr;
  const char* collation = nullptr;
  if (table == parquet_index_ ||
      sqlite3_table_column_metadata(rules_.db(), schema_of(reference), reference.name.c_str(),
                                    name.c_str(), &type, &collation, nullptr, nullptr,
                                    nullptr) != SQLITE_OK) {
    return std::nullopt;
  }
  // A virtual table may take a test of one for an argument, as full-text search takes `=` for
  // MATCH.
  if (!is_rowid(name) && !is_in_select_star(rules_.db(), table_sql(table), name)) {
    throw Declined(concat(quote(name), " may be a hidden column of a joined table"));
  }
  if (type == nullptr) type = "";
  if (equal_ignoring_case(type, "any"))
    decline("the type ANY depends on whether a table is STRICT");
  inputs_.push_back({table, name, affinity_of(type), ascii_lower(collation)});
  return inputs_.size() - 1;
}

const Expression* Scope::find_alias(const Expression& name) const {
  if (name.form != Form::name || name.names.size() != 1) return nullptr;
  for (const ResultColumn& column : select_.columns) {
    if (column.alias && equal_ignoring_case(*column.alias, name.names[0])) return &column.value;
  }
  return nullptr;
}

// SQLite has accepted the SELECT, so two tables share a name only through USING, where the first
// one's column is meant.
void Scope::resolve_name(Expression& name, bool sees_aliases) {
  const std::string& last = name.names.back();
  const bool is_qualified = name.names.size() > 1;
  if (name.names.size() > 2 && select_.tables.size() > 1)
    decline("a column is named by its schema");
  for (size_t table = 0; table < select_.tables.size() && !name.input; ++table) {
    const TableReference& reference = select_.tables[table];
    if (!is_qualified && is_rowid(last) && table != parquet_index_) decline("it reads a rowid");
    if (is_qualified &&
        !equal_ignoring_case(name.names.end()[-2], reference.alias.value_or(reference.name))) {
      continue;
    }
    name.input = find_column(table, last);
    if (name.input) name.tables = uint64_t{1} << table;
  }
  name.is_constant = false;
  if (name.input) {
    if (*name.input < is_read_.size()) is_read_[*name.input] = true;
  } else if (is_rowid(last)) {
    decline("it reads a rowid");
  } else if (auto* aliased = sees_aliases ? find_alias(name) : nullptr) {
    name.aliased = aliased;
    inherit(name, *name.aliased);
  } else if (equal_ignoring_case(name.text, "true") || equal_ignoring_case(name.text, "false")) {
    name.is_constant = true;
  } else {
    throw Declined(concat(quote(last), " is not a column"));
  }
}

// Here alone, an alias comes before a column.
void Scope::resolve_order_term(Expression& term) {
  if (term.form == Form::collate) {
    resolve_order_term(term.children[0]);
    return inherit(term, term.children[0]);
  }
  term.aliased = find_alias(term);
  if (term.aliased == nullptr) return resolve(term, true);
  inherit(term, *term.aliased);
}

void Scope::resolve_function(Expression& expression) {
  const std::string& word = expression.word;
  const bool is_function = expression.form == Form::call || word == "like" || word == "glob" ||
                           word == "regexp" || word == "match" || word.starts_with("->");
  if (!is_function) return;
  const HostRules::Function function = rules_.function(word, expression.argument_count());
  expression.is_aggregate = function.is_aggregate;
  expression.has_aggregate |= function.is_aggregate;
  expression.is_deterministic &= function.is_aggregate || function.is_deterministic;
}

void Scope::resolve(Expression& expression, bool sees_aliases) {
  if (expression.form == Form::name) return resolve_name(expression, sees_aliases);
  expression.is_constant = true;
  for (Expression& child : expression.children) {
    resolve(child, sees_aliases);
    inherit(expression, child);
  }
  if (expression.form == Form::call || expression.form == Form::operation) {
    resolve_function(expression);
  } else if (expression.form == Form::window) {
    expression.has_aggregate = true;
  } else if (expression.form == Form::subquery) {
    expression.has_subquery = true;
    if (!stands_alone(rules_.db(), expression.text.substr(1, expression.text.size() - 2))) {
      decline("a subquery is correlated");
    }
  }
  expression.is_constant &=
      expression.is_deterministic && !expression.has_aggregate && !expression.has_subquery;
}

void Scope::check_reading_is_allowed() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < is_read_.size(); ++i) {
    if (is_read_[i]) names.push_back(inputs_[i].name);
  }
  rules_.check_columns_are_visible(table_sql(parquet_index_), names);
}

}  // namespace pq::ext
