#pragma once

#include "ext/view/results_table.h"
#include "ext/view/view_plan.h"

namespace pq::ext {

/// One SELECT whose rows the reader aggregates. Any call may throw `Declined`.
class VectorisedSelect {
 public:
  /// Plans it, and reads no file. SQLite must have accepted `sql`, which must outlive this.
  VectorisedSelect(Connection& connection, ResultsTables& tables, std::string_view sql);

  /// Has the reader do its part, on the files and tables as they are now.
  void run();

  /// A SELECT that gives the same rows from the reader's results, which it takes from a parameter
  /// that `source` is bound to. Until `run`, it is fit only to be prepared.
  std::string finishing_sql(int parameter) const;
  ResultsSource& source() { return source_; }

 private:
  void check_finish_is_allowed() const;

  Connection& connection_;
  HostRules rules_;
  Select select_;
  Scope scope_;
  ViewPlan plan_;
  std::string function_;

  std::shared_ptr<StatementFiles> files_;
  std::optional<MemoryBudget::Reservation> joined_tables_;
  std::optional<Aggregation> aggregation_;
  ResultsSource source_;
};

}  // namespace pq::ext
