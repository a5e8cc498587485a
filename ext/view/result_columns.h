#pragma once

#include "ext/view/view_plan.h"
#include "reader/aggregate/accumulator.h"

namespace pq::ext {

/// Gives the reader keys and aggregates to compute, and SQLite the SQL that reads them from `g`.
///
/// Whatever the reader cannot compute of a row, SQLite computes from parts that the reader can,
/// which become extra keys. So SQLite does that work once for each distinct value.
class ResultColumns {
 public:
  /// All that it is given must outlive it.
  ResultColumns(const Scope& scope, HostRules& rules, Translator& translator, AggregateQuery& query)
      : scope_(scope), rules_(rules), translator_(translator), query_(query) {}

  /// Makes `value` a key, unless it is one. The SQL has its affinity and its collation.
  std::string key_sql(const Operand& value);

  /// For an expression of one row, which must be deterministic.
  std::string row_sql(const Expression& expression);

  std::string aggregate_sql(const Expression& call, Results form);

  /// The reader's aggregate that an expression is, or is an alias of.
  std::optional<size_t> aggregate_index(const Expression& expression) const;

  /// Whether some aggregate is computed by SQLite, from extra keys.
  bool has_aggregate_of_keys() const { return has_aggregate_of_keys_; }

  /// The columns so far, as in CREATE TABLE. The last, `place`, sorts as the first rows do.
  std::string declaration() const;

 private:
  std::optional<Aggregate> as_readers_aggregate(const Expression& call, AggregateFunction function);
  std::string aggregate_of_keys_sql(const Expression& call, AggregateFunction function);
  std::string column_of(const Aggregate& aggregate);

  const Scope& scope_;
  HostRules& rules_;
  Translator& translator_;
  AggregateQuery& query_;
  std::unordered_map<const Expression*, size_t> aggregate_indexes_;
  bool has_aggregate_of_keys_ = false;
};

/// Lets the reader drop the groups that HAVING or a LIMIT surely would, so that SQLite sees few.
/// Call it once the query's aggregates are known.
void plan_shortlist(const Select& select, const ResultColumns& columns, Translator& translator,
                    AggregateQuery& query);

}  // namespace pq::ext
