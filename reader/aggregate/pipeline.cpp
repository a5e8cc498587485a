#include "reader/aggregate/pipeline.h"

#include <algorithm>

#include "reader/aggregate/join_table.h"
#include "reader/compute/vectors.h"

namespace pq {
namespace {

constexpr size_t max_joined_rows = 8192;

std::vector<NodeId> expressions_after(const AggregateQuery& query, size_t stages) {
  std::vector<NodeId> roots;
  if (stages == 0 && query.condition) roots.push_back(*query.condition);
  for (size_t i = std::max<size_t>(stages, 1) - 1; i < query.joins.size(); ++i) {
    const Join& join = query.joins[i];
    roots.insert(roots.end(), join.keys.begin(), join.keys.end());
    if (join.condition) roots.push_back(*join.condition);
  }
  for (const GroupKey& key : query.keys) roots.push_back(key.value);
  for (const Aggregate& aggregate : query.aggregates) roots.push_back(aggregate.argument);
  return roots;
}

const Vector* input_of(const Frame& frame, size_t input) {
  return input < frame.inputs.size() ? frame.inputs[input] : nullptr;
}

}  // namespace

std::vector<size_t> inputs_after(const AggregateQuery& query, size_t stages) {
  return query.program.inputs_of(expressions_after(query, stages));
}

Pipeline::Pipeline(const AggregateQuery& query) {
  const std::vector<size_t> inputs = inputs_after(query, 0);
  for (size_t level = 0; level <= query.joins.size(); ++level) {
    Stage& stage = stages_.emplace_back(query.program);
    if (level != 0) stage.join = &query.joins[level - 1];
    stage.condition = level != 0 ? stage.join->condition : query.condition;
    stage.kept_inputs = inputs_after(query, level + 1);
    std::vector<NodeId> roots = expressions_after(query, level + 1);
    if (stage.condition) roots.push_back(*stage.condition);
    stage.joined_inputs = query.program.inputs_of(roots);
    for (TakenRows* taken : {&stage.joined, &stage.kept}) {
      taken->vectors.resize(inputs.empty() ? 0 : inputs.back() + 1);
      taken->frame.inputs.resize(taken->vectors.size());
    }
  }
}

void Pipeline::TakenRows::take(size_t input, const Vector& source, std::span<const uint32_t> rows) {
  take_rows(source, rows, vectors[input]);
  frame.inputs[input] = &vectors[input];
}

const Frame* Pipeline::next_of(size_t level) {
  Stage& stage = stages_[level];
  if (level == 0) {
    return input_ != nullptr ? &apply_condition(stage, *std::exchange(input_, nullptr)) : nullptr;
  }
  if (stage.row == stage.key_ids.size()) {
    const Frame* rows = next_of(level - 1);
    if (rows == nullptr || rows->rows == 0) return rows;
    find_keys(stage, *rows);
  }
  return &apply_condition(stage, join_some(stage));
}

void Pipeline::find_keys(Stage& stage, const Frame& rows) {
  stage.keys.start(rows);
  std::vector<const Vector*> keys;
  keys.reserve(stage.join->keys.size());
  for (const NodeId key : stage.join->keys) keys.push_back(&stage.keys.evaluate(key));
  stage.join->table->find(keys, rows.rows, stage.key_ids, stage.finder);
  stage.probing = &rows;
  stage.row = 0;
}

void Pipeline::pair_unique_keys(Stage& stage) {
  const size_t count = stage.key_ids.size();
  const uint32_t* ids = stage.key_ids.data();
  const uint32_t null_row = stage.join->table->null_row();
  stage.row = count;
  matches_.resize(count);
  rows_.resize(count);
  const bool keeps_all =
      stage.join->is_left || run_wide([=] { return std::count(ids, ids + count, no_id) == 0; });
  if (keeps_all) {
    return fill_rows(matches_.data(), count,
                     [=](size_t row) { return std::min(ids[row], null_row); });
  }
  size_t kept = 0;
  for (uint32_t row = 0; row < count; ++row) {
    rows_[kept] = row;
    matches_[kept] = ids[row];
    kept += static_cast<size_t>(ids[row] != no_id);
  }
  matches_.resize(kept);
  rows_.resize(kept);
}

void Pipeline::pair_repeated_keys(Stage& stage) {
  const JoinTable& table = *stage.join->table;
  const uint32_t null_row = table.null_row();
  const std::span<const uint32_t> unmatched(&null_row, stage.join->is_left ? 1 : 0);
  matches_.clear();
  rows_.clear();
  for (; stage.row < stage.key_ids.size(); ++stage.row, stage.match = 0) {
    const uint32_t id = stage.key_ids[stage.row];
    const std::span<const uint32_t> matches = id != no_id ? table.rows_of(id) : unmatched;
    for (; stage.match < matches.size(); ++stage.match) {
      if (rows_.size() == max_joined_rows) return;
      rows_.push_back(static_cast<uint32_t>(stage.row));
      matches_.push_back(matches[stage.match]);
    }
  }
}

const Frame& Pipeline::join_some(Stage& stage) {
  const Join& join = *stage.join;
  const bool is_unique = join.table->has_unique_keys();
  is_unique ? pair_unique_keys(stage) : pair_repeated_keys(stage);
  const bool keeps_rows = is_unique && matches_.size() == stage.probing->rows;
  TakenRows& joined = stage.joined;
  joined.frame.rows = matches_.size();
  for (const size_t input : stage.joined_inputs) {
    const auto own = std::ranges::find(join.inputs, input);
    const Vector* earlier = input_of(*stage.probing, input);
    if (own != join.inputs.end()) {
      joined.take(input, join.table->column(size_t(own - join.inputs.begin())), matches_);
    } else if (earlier == nullptr || keeps_rows) {
      joined.frame.inputs[input] = earlier;
    } else {
      joined.take(input, *earlier, rows_);
    }
  }
  return joined.frame;
}

const Frame& Pipeline::apply_condition(Stage& stage, const Frame& rows) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it outlives the batch.
  if (!stage.condition || rows.rows == 0) return rows;
  stage.conditions.start(rows);
  select_rows(stage.conditions.evaluate_flat(*stage.condition), rows.rows, rows_);
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it outlives the batch.
  if (rows_.size() == rows.rows) return rows;
  stage.kept.frame.rows = rows_.size();
  for (const size_t input : stage.kept_inputs) {
    if (const Vector* values = input_of(rows, input)) stage.kept.take(input, *values, rows_);
  }
  return stage.kept.frame;
}

}  // namespace pq
