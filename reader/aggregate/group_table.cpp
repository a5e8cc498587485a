#include "reader/aggregate/group_table.h"

#include <algorithm>

namespace pq {
namespace {

bool share_state(const Aggregate& a, const Aggregate& b) {
  return a.argument == b.argument && a.is_distinct == b.is_distinct && is_sum(a.function) &&
         is_sum(b.function);
}

}  // namespace

GroupTable::GroupTable(const AggregateQuery& query) : query_(query), keys_(query.keys.size()) {
  const std::vector<Aggregate>& aggregates = query.aggregates;
  for (const Aggregate& aggregate : aggregates) {
    size_t state = states_.size();
    AggregateFunction function = aggregate.function;
    for (size_t i = 0; i < aggregates.size(); ++i) {
      if (!share_state(aggregate, aggregates[i])) continue;
      if (i < state_of_.size()) state = state_of_[i];
      function = std::min(function, aggregates[i].function);
    }
    state_of_.push_back(state);
    if (state < states_.size()) continue;
    states_.push_back({aggregate.argument, make_accumulator(function),
                       aggregate.is_distinct ? std::make_unique<DistinctValues>() : nullptr});
  }
  first_rows_.kind = Kind::integer;
  grow();
}

void GroupTable::grow() {
  grow_to(first_rows_.words, size(), INT64_MAX);
  for (const State& state : states_) state.accumulator->grow(size());
}

GroupedRows GroupTable::find_groups(Evaluator& values, size_t rows, uint64_t position) {
  if (query_.keys.empty()) return {rows, nullptr, position};
  std::vector<const Vector*> keys;
  keys.reserve(query_.keys.size());
  for (const GroupKey& key : query_.keys) keys.push_back(&values.evaluate(key.value));
  const size_t known = size();
  keys_.add_all(keys, rows, groups_);
  if (size() != known) {
    grow();
    for (size_t row = rows; row-- > 0;) {
      if (groups_[row] >= known) first_rows_.words[groups_[row]] = int64_t(position + row);
    }
  }
  return {rows, groups_.data(), position};
}

void GroupTable::add(Evaluator& values, size_t rows, uint64_t position) {
  const GroupedRows grouped = find_groups(values, rows, position);
  for (const State& state : states_) {
    const Vector& arguments = values.evaluate(state.argument);
    if (state.distinct) {
      state.distinct->add(grouped, arguments);
    } else {
      state.accumulator->add(grouped, arguments);
    }
  }
}

void GroupTable::add_partials(Evaluator& values, std::span<const Value> partials,
                              uint64_t position) {
  const uint32_t group = find_groups(values, 1, position).group(0);
  for (size_t i = 0; i < partials.size(); ++i) {
    states_[state_of_[i]].accumulator->add_partial(group, partials[i], position);
  }
}

void GroupTable::merge(const GroupTable& other, const Interrupt& interrupt) {
  Buffer<uint32_t> groups;
  std::vector<Vector> keys(query_.keys.size());
  std::vector<const Vector*> pointers;
  pointers.reserve(keys.size());
  for (const Vector& key : keys) pointers.push_back(&key);
  for_each_chunk(other.size(), interrupt, [&](Range theirs) {
    list_ids(theirs, groups_);
    for (size_t i = 0; i < keys.size(); ++i) other.keys_.values(i, groups_, keys[i]);
    if (!keys.empty()) keys_.add_all(pointers, theirs.size(), groups_);
    groups.append(groups_.data(), groups_.size());
  });
  grow();
  for (size_t i = 0; i < groups.size(); ++i) {
    int64_t& first = first_rows_.words[groups[i]];
    first = std::min(first, other.first_rows_.words[i]);
  }
  for (size_t i = 0; i < states_.size(); ++i) {
    interrupt.check();
    if (states_[i].distinct) {
      states_[i].distinct->merge(*other.states_[i].distinct, groups, interrupt);
    } else {
      states_[i].accumulator->merge(*other.states_[i].accumulator, groups);
    }
  }
}

bool GroupTable::mixes_numbers() const {
  return std::ranges::any_of(keys_.columns(), &ValueIds::mixes_numbers) ||
         std::ranges::any_of(states_, [](const State& state) {
           return state.distinct && state.distinct->mixes_numbers();
         });
}

void GroupTable::close(const Interrupt& interrupt) {
  Vector values;
  for (State& state : states_) {
    if (!state.distinct) continue;
    for_each_chunk(state.distinct->size(), interrupt, [&](Range pairs) {
      state.distinct->read(pairs, groups_, values);
      state.accumulator->add({groups_.size(), size() > 1 ? groups_.data() : nullptr}, values);
    });
    state.distinct.reset();
  }
}

void GroupTable::results(size_t aggregate, Results form, std::span<const uint32_t> groups,
                         Vector& out) const {
  const State& state = states_[state_of_[aggregate]];
  if (state.distinct) return out.words.resize(groups.size(), 0);
  state.accumulator->results(query_.aggregates[aggregate].function, form, groups, out);
}

size_t GroupTable::bytes() const {
  size_t total = keys_.bytes() + first_rows_.used_bytes();
  for (const State& state : states_) {
    total += state.accumulator->bytes() + (state.distinct ? state.distinct->bytes() : 0);
  }
  return total;
}

}  // namespace pq
