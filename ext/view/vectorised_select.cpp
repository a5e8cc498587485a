#include "ext/view/vectorised_select.h"

#include "ext/view/joined_tables.h"
#include "reader/base/limits.h"

namespace pq::ext {

VectorisedSelect::VectorisedSelect(Connection& connection, ResultsTables& tables,
                                   std::string_view sql)
    : connection_(connection),
      rules_(connection.db()),
      select_(parse_select(sql)),
      scope_(connection, rules_, select_) {
  if (!connection.dialect().text_is_utf8()) decline("the database's text is not UTF-8");
  Translator translator(scope_, rules_, plan_.query.program);
  plan_groups(select_, scope_, rules_, translator, plan_rows(select_, scope_, translator, plan_),
              plan_);
  function_ = tables.function_for(plan_.declaration);
  check_finish_is_allowed();
}

// An authorizer that turns whatever it does not know into NULL would spoil the results.
void VectorisedSelect::check_finish_is_allowed() const {
  std::vector<std::string> names = {"place"};
  for (size_t i = 0; i < plan_.query.keys.size(); ++i) names.push_back(concat("k", i));
  for (size_t i = 0; i < plan_.query.aggregates.size(); ++i) names.push_back(concat("a", i));
  rules_.check_columns_are_visible(function_ + "(NULL)", names);
  const OwnedValue total = rules_.evaluate(
      "parquet_view_count(1) + parquet_view_sum(1) + parquet_view_total(1) + parquet_view_avg(1)");
  if (total.view().is_null()) decline("the authorizer hides the functions that finish a view");
}

void VectorisedSelect::run() {
  files_ = scope_.parquet_table().statement_files();
  SnapshotAccess& access = static_cast<ParquetFiles&>(*files_).access();
  const auto are_alike = [](const TableColumn& a, const TableColumn& b) {
    return a.name == b.name && a.type == b.type;
  };
  // Another connection to a shared cache may have declared the table.
  if (!std::ranges::equal(access.table().snapshot().columns(), scope_.parquet_columns(),
                          are_alike)) {
    decline("the table's columns are not those that it was opened with");
  }
  MemoryBudget& budget = access.budget();
  // Rows of joined tables are numbered in 31 bits. Where they far outnumber the Parquet table's,
  // SQLite does better to look up the few that match.
  constexpr uint64_t few_rows = 1'000'000;
  if (!plan_.joined_tables.empty()) {
    const JoinLimits limits = {.bytes = std::clamp(budget.available() / 2, mib / 2, 4096 * mib),
                               .rows = few_rows + access.table().overview().rows()};
    joined_tables_.emplace(budget, load_joined_tables(connection_.db(), plan_, limits));
  }
  source_.aggregation =
      &aggregation_.emplace(access.table(), plan_.query, budget, connection_.interrupt());
}

std::string VectorisedSelect::finishing_sql(int parameter) const {
  const bool is_final = aggregation_ && aggregation_->form() == Results::final;
  const Finish& finish = is_final ? plan_.after_final_results : plan_.after_partial_results;
  return concat(finish.head, " FROM ", function_, "(?", parameter, ") AS g", finish.tail);
}

}  // namespace pq::ext
