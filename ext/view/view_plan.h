#pragma once

#include "ext/view/translator.h"
#include "reader/aggregate/aggregate_query.h"

namespace pq::ext {

/// How to read an ordinary table that is joined.
struct JoinedTable {
  std::string select;
  std::vector<size_t> selected;  ///< The program's input for each column of `select`.
  std::vector<NodeId> keys;      ///< Over those inputs.
};

/// The SELECT that SQLite runs over the reader's results, without its FROM clause. That must call
/// them `g`, with the columns of `declaration`.
struct Finish {
  std::string head;
  std::string tail;
};

/// How the reader and SQLite share the work of one SELECT.
struct ViewPlan {
  /// Its joins still lack their tables.
  AggregateQuery query;
  std::vector<JoinedTable> joined_tables;  ///< For each join.

  /// The columns of the reader's results, as in CREATE TABLE.
  std::string declaration;
  Finish after_partial_results;
  Finish after_final_results;  ///< If the query takes such results.
};

/// Plans the filters and joins. Returns the terms of WHERE and ON that are left to SQLite.
std::vector<const Expression*> plan_rows(const Select& select, const Scope& scope,
                                         Translator& translator, ViewPlan& plan);

/// Plans the keys, the aggregates and the finish.
void plan_groups(const Select& select, const Scope& scope, HostRules& rules, Translator& translator,
                 const std::vector<const Expression*>& left_over, ViewPlan& plan);

}  // namespace pq::ext
