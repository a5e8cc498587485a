#include "reader/aggregate/aggregation.h"

#include "reader/aggregate/footer_answers.h"
#include "reader/aggregate/join_table.h"
#include "reader/aggregate/pipeline.h"
#include "reader/base/limits.h"

namespace pq {
namespace {

// The other half of the budget is for growing, merging and sorting the groups. The upper limit
// keeps their ids within 31 bits.
size_t max_group_bytes(const MemoryBudget& budget) {
  return std::clamp(budget.available() / 2, mib / 2, 4096 * mib);
}

// Adds what inner joins say about the table's columns to the filters, and returns those together
// with some that are worth testing only against statistics.
Filters filter_by_joins(AggregateQuery& query, size_t column_count) {
  Filters bounds = query.filters;
  for (const Join& join : query.joins) {
    for (size_t i = 0; i < join.keys.size() && !join.is_left; ++i) {
      if (query.program[join.keys[i]].op != Op::input) continue;
      const size_t column = query.program.index_of(join.keys[i]);
      if (column >= column_count) continue;
      const Predicate keys = Predicate::of(join.table->values_of_key(i));
      add_filter(bounds, column, keys);
      if (keys.values.is_points()) add_filter(query.filters, column, keys);
    }
  }
  return bounds;
}

}  // namespace

Aggregation::Aggregation(LazyTable& table, const AggregateQuery& query, MemoryBudget& budget,
                         const Interrupt& interrupt)
    : query_(query),
      max_group_bytes_(max_group_bytes(budget)),
      reservation_(budget),
      interrupt_(interrupt) {
  const Filters bounds = filter_by_joins(query_, table.snapshot().columns().size());
  table_ = table.holding(table.files_for(bounds, Ranges::all()), interrupt);
  uint64_t cost = 0;
  const Ranges rows = prune_row_groups(*table_, bounds, Ranges::all(), cost);
  count_scan(*table_, rows);

  const AggregateQuery on_text = query_;
  try {
    times_ = StoredTimes(*table_, rows, query_);
    start(rows);
  } catch (const TimeOutOfOrder&) {
    scan_.reset();
    tables_.clear();
    query_ = on_text;
    times_ = {};
    start(rows);
  }
}

void Aggregation::start(const Ranges& rows) {
  GroupTable& answered = *tables_.emplace_back(std::make_unique<GroupTable>(query_));
  std::vector<size_t> columns = inputs_after(query_, 0);
  std::erase_if(columns, [&](size_t input) { return input >= table_->columns().size(); });
  scan_.emplace(
      table_,
      ScanRequest{.rows = answer_from_footers(*table_, rows, query_, times_, answered, interrupt_),
                  .filters = query_.filters,
                  .required_columns = std::move(columns),
                  .stored_columns = times_.columns()},
      query_, times_);
  scan_more();
  if (scan_) return;
  merge_tables();
  if (query_.takes_final_results && !tables_[0]->mixes_numbers()) form_ = Results::final;
}

void Aggregation::scan_more() {
  size_t bytes = 0;
  for (std::unique_ptr<GroupTable>& groups : scan_->run(max_group_bytes_, interrupt_)) {
    bytes += groups->bytes();
    tables_.push_back(std::move(groups));
  }
  reservation_.resize(2 * bytes);
  if (scan_->is_finished()) scan_.reset();
}

void Aggregation::merge_tables() {
  constexpr size_t bytes_worth_a_thread = mib;
  std::ranges::sort(tables_, std::greater(), &GroupTable::bytes);
  while (tables_.size() > 1) {
    const size_t kept = (tables_.size() + 1) / 2;
    const size_t pairs = tables_.size() - kept;
    const bool is_parallel = pairs > 1 && tables_[kept + 1]->bytes() > bytes_worth_a_thread;
    parallel_for(
        pairs, is_parallel ? table_->settings().threads : Threads(), interrupt_, [&](size_t pair) {
          tables_[pair]->merge(*tables_[kept + pair], is_parallel ? Interrupt() : interrupt_);
        });
    tables_.resize(kept);
  }
}

bool Aggregation::next(Batch& batch) {
  while (!rows_ || !rows_->next(batch)) {
    rows_.reset();
    if (!tables_.empty()) {
      rows_.emplace(std::move(tables_.front()), query_, times_, form_, interrupt_);
      tables_.erase(tables_.begin());
    } else if (scan_) {
      scan_more();
    } else {
      reservation_.resize(0);
      return false;
    }
  }
  return true;
}

}  // namespace pq
