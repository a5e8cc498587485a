#pragma once

#include <deque>

#include "ext/tables/parquet_table.h"
#include "ext/view/host_rules.h"
#include "ext/view/syntax.h"

namespace pq::ext {

/// `none` is that of an expression, and differs from a column's `blob` in comparisons.
enum class Affinity : uint8_t { none, blob, text, numeric, integer, real };

constexpr bool is_numeric(Affinity affinity) { return affinity >= Affinity::numeric; }

/// By SQLite's rules for a column's declared type.
Affinity affinity_of(std::string_view type);
/// A declared type that has the affinity.
std::string_view type_with(Affinity affinity);

/// A column that a SELECT can name. The Parquet table's come first, in their own order.
struct Input {
  size_t table = 0;
  std::string name;
  Affinity affinity = Affinity::blob;
  std::string collation = "binary";
  std::optional<SqlType> parquet_type = std::nullopt;
};

/// Gives the names in a SELECT their meanings. It throws `Declined` unless the SELECT reads one
/// Parquet table, perhaps with ordinary tables. `select` must outlive it.
class Scope {
 public:
  /// Turns `*` into columns and USING into ON, and resolves every expression of the SELECT.
  Scope(Connection& connection, HostRules& rules, Select& select);

  size_t parquet_index() const { return parquet_index_; }
  ParquetTable& parquet_table() const { return *parquet_table_; }
  const std::vector<TableColumn>& parquet_columns() const { return parquet_columns_; }
  const std::vector<Input>& inputs() const { return inputs_; }

  /// A table's name, for use in SQL.
  std::string table_sql(size_t table) const;

 private:
  void find_parquet_table(Connection& connection);
  void spell_out_columns();
  void spell_out_using(size_t table);
  Expression parse(std::string sql);
  std::string column_sql(size_t table, std::string_view name) const;

  std::optional<size_t> find_column(size_t table, const std::string& name);
  void resolve(Expression& expression, bool sees_aliases);
  void resolve_name(Expression& name, bool sees_aliases);
  void resolve_order_term(Expression& term);
  void resolve_function(Expression& expression);
  const Expression* find_alias(const Expression& name) const;
  void check_reading_is_allowed() const;

  HostRules& rules_;
  Select& select_;
  size_t parquet_index_ = 0;
  ParquetTable* parquet_table_ = nullptr;
  Statement parquet_statement_;  // Keeps the table connected.
  std::vector<TableColumn> parquet_columns_;
  std::vector<Input> inputs_;
  std::vector<bool> is_read_;  // For each column of the Parquet table.
  std::deque<std::string> spelt_out_;
};

/// Whether a query can be prepared by itself, and so means the same wherever it stands.
bool stands_alone(sqlite3* db, std::string_view query);

}  // namespace pq::ext
