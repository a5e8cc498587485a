#include "reader/aggregate/group_rows.h"

#include <queue>

#include "reader/access/order/row_sort.h"
#include "reader/compute/vectors.h"

namespace pq {

GroupRows::GroupRows(std::unique_ptr<GroupTable> groups, const AggregateQuery& query,
                     const StoredTimes& times, Results form, const Interrupt& interrupt)
    : groups_(std::move(groups)), query_(query), times_(times), form_(form) {
  list_ids({0, groups_->size()}, order_);
  if (form == Results::final) {
    groups_->close(interrupt);
    for (const ColumnFilter& filter : query.result_filters) {
      keep_groups(filter.column, interrupt,
                  [&](const Value& result) { return filter.predicate.values.contains(result); });
    }
    if (query.leaders) keep_leaders(*query.leaders, interrupt);
  }
  if (order_.size() > 1) sort(interrupt);
}

template <class Keeps>
void GroupRows::keep_groups(size_t aggregate, const Interrupt& interrupt, const Keeps& keeps) {
  size_t kept = 0;
  for_each_chunk(order_.size(), interrupt, [&](Range chunk) {
    scratch_.reset();
    groups_->results(aggregate, form_, {&order_[chunk.begin], chunk.size()}, scratch_);
    for (size_t row = 0; row < chunk.size(); ++row) {
      order_[kept] = order_[chunk.begin + row];
      kept += static_cast<size_t>(keeps(scratch_.at(row)));
    }
  });
  order_.resize(kept);
}

// The first pass drops most groups while it finds the last leader, and the second the rest.
void GroupRows::keep_leaders(const Leaders& leaders, const Interrupt& interrupt) {
  const auto precedes = [&](const Value& a, const Value& b) {
    return leaders.is_descending ? compare(a, b) > 0 : compare(a, b) < 0;
  };
  const auto heap_order = [&](const OwnedValue& a, const OwnedValue& b) {
    return precedes(a.view(), b.view());
  };
  std::priority_queue<OwnedValue, std::vector<OwnedValue>, decltype(heap_order)> best(heap_order);
  keep_groups(leaders.aggregate, interrupt, [&](const Value& result) {
    if (best.size() == leaders.count) {
      if (precedes(best.top().view(), result)) return false;
      if (!precedes(result, best.top().view())) return true;
      best.pop();
    }
    best.emplace(result);
    return true;
  });
  keep_groups(leaders.aggregate, interrupt,
              [&](const Value& result) { return !precedes(best.top().view(), result); });
}

void GroupRows::sort(const Interrupt& interrupt) {
  const bool is_by_keys = form_ == Results::final && query_.is_sorted;
  Batch places;
  places.rows = order_.size();
  std::vector<size_t> columns;
  std::vector<SortKey> keys;
  for (size_t i = 0; i < (is_by_keys ? query_.keys.size() : 1); ++i) {
    columns.push_back(i);
    keys.push_back({i, is_by_keys && query_.keys[i].is_descending});
    Vector& column = places.column(i);
    const Vector& values = groups_->keys().columns()[i].values();
    if (!is_by_keys) {
      take_rows(groups_->first_rows(), order_, column);
    } else if (is_number(values.kind) || values.size() >= order_.size()) {
      groups_->keys().values(i, order_, column);
    } else {
      // As codes, each text is compared once rather than for each of its groups.
      column.kind = values.kind;
      column.dictionary = std::shared_ptr<const Vector>(std::shared_ptr<void>(), &values);
      column.has_null_codes = true;
      groups_->keys().value_ids(i, order_, column.codes);
    }
  }
  RowStore store(columns);
  store.append(places);
  places = {};
  Buffer<uint32_t> sorted = sort_rows(store, keys, interrupt);
  for (uint32_t& group : sorted) group = order_[group];
  order_.swap(sorted);
}

void GroupRows::deliver(NodeId expression, Vector& values, Vector& out) const {
  out.reset();
  const Mapping* mapping = times_.mapping_of(query_.program, expression);
  if (mapping != nullptr && values.kind != Kind::null) return mapping->convert(values, out);
  std::swap(out, values);
}

void GroupRows::start_batch(std::span<const uint32_t> groups, Batch& batch) {
  batch.reset();
  batch.rows = groups.size();
  for (size_t i = 0; i < query_.keys.size(); ++i) {
    groups_->keys().values(i, groups, scratch_);
    deliver(query_.keys[i].value, scratch_, batch.column(i));
  }
  take_rows(groups_->first_rows(), groups,
            batch.column(query_.keys.size() + query_.aggregates.size()));
}

bool GroupRows::next(Batch& batch) {
  if (next_group_ == order_.size()) return form_ == Results::partial && next_distinct_values(batch);
  const std::span<const uint32_t> groups(&order_[next_group_],
                                         std::min(chunk_size, order_.size() - next_group_));
  next_group_ += groups.size();
  start_batch(groups, batch);
  for (size_t i = 0; i < query_.aggregates.size(); ++i) {
    Vector& column = batch.columns[query_.keys.size() + i];
    if (query_.aggregates[i].function < AggregateFunction::min) {
      groups_->results(i, form_, groups, column);
      continue;
    }
    scratch_.reset();
    groups_->results(i, form_, groups, scratch_);
    deliver(query_.aggregates[i].argument, scratch_, column);
  }
  return true;
}

bool GroupRows::next_distinct_values(Batch& batch) {
  for (; next_aggregate_ < query_.aggregates.size(); ++next_aggregate_, next_pair_ = 0) {
    const Aggregate& aggregate = query_.aggregates[next_aggregate_];
    if (!aggregate.is_distinct) continue;
    const DistinctValues& distinct = groups_->distinct_values(next_aggregate_);
    const Range pairs = {next_pair_, std::min(next_pair_ + chunk_size, distinct.size())};
    if (pairs.size() == 0) continue;
    next_pair_ = pairs.end;
    Buffer<uint32_t> groups;
    Vector values;
    distinct.read(pairs, groups, values);
    start_batch(groups, batch);
    for (size_t i = 0; i < query_.aggregates.size(); ++i) {
      batch.columns[query_.keys.size() + i].words.resize(batch.rows, 0);
    }
    deliver(aggregate.argument, values, batch.columns[query_.keys.size() + next_aggregate_]);
    return true;
  }
  return false;
}

}  // namespace pq
