#include "reader/aggregate/stored_times.h"

#include "reader/aggregate/pipeline.h"
#include "reader/compute/calendar.h"
#include "reader/compute/conditions.h"
#include "reader/compute/vectors.h"
#include "reader/filter/stored_intervals.h"

namespace pq {
namespace {

constexpr size_t max_intervals = 16;

bool is_date(const Mapping& mapping) { return mapping.type().meaning == Meaning::date; }

// Whether values are written as they are with no option at all.
bool is_plain_time(const Mapping& mapping) {
  if (mapping.changes_type() || mapping.type().stored_kind() != Kind::integer) return false;
  if (is_date(mapping)) return mapping.sql_type() == SqlType::date;
  return mapping.type().meaning == Meaning::timestamp && mapping.sql_type() == SqlType::timestamp &&
         !mapping.options().fraction;
}

bool write_alike(const Mapping& a, const Mapping& b) {
  return is_date(a) ? is_date(b) : !is_date(b) && a.type().unit() == b.type().unit();
}

const Mapping* common_mapping(const Table& table, const Ranges& groups, size_t column) {
  const Mapping* common = nullptr;
  for (const Range& range : groups) {
    for (uint64_t index = range.begin; index < range.end; ++index) {
      const ColumnSource& source = table.source(table.groups()[index], column);
      if (source.origin == ColumnSource::Origin::constant && source.constant.view().is_null()) {
        continue;
      }
      if (source.origin != ColumnSource::Origin::leaf || !is_plain_time(source.mapping) ||
          (common != nullptr && !write_alike(*common, source.mapping))) {
        return nullptr;
      }
      common = &source.mapping;
    }
  }
  return common;
}

}  // namespace

// In a rewritten expression, the input of such a column gives its stored numbers.
class StoredTimes::Rewriter {
 public:
  Rewriter(const StoredTimes& times, Program& program)
      : times_(times), program_(program), rewritten_(program.size()) {}

  // An expression with the same values.
  NodeId rewrite(NodeId id) {
    if (!rewritten_[id]) rewritten_[id] = translate(id);
    return *rewritten_[id];
  }

  // The same, or one whose values compare alike and that `mapping_of` tells how to convert.
  NodeId rewrite_for_comparing(NodeId id) { return mapping_of(id) != nullptr ? id : rewrite(id); }

 private:
  const Mapping* mapping_of(NodeId id) const { return times_.mapping_of(program_, id); }

  NodeId translate(NodeId id) {
    const Node& node = program_[id];
    if (const Mapping* mapping = mapping_of(id)) {
      if (is_date(*mapping)) return formatted(id, *prefix_format(10));
      return program_.add(Op::format_timestamp, {id},
                          {Value::integer(static_cast<int64_t>(mapping->type().unit()))});
    }
    if (const std::optional<NodeId> shortcut = on_stored_numbers(id)) return *shortcut;
    Node copy = node;
    for (NodeId& argument : copy.arguments) argument = rewrite(argument);
    return program_.add(std::move(copy));
  }

  std::optional<NodeId> on_stored_numbers(NodeId id) {
    const Node& node = program_[id];
    if (node.arguments.empty()) return std::nullopt;
    const NodeId first = node.arguments.front();
    const NodeId last = node.arguments.back();
    const Mapping* mapping = mapping_of(first);
    if (node.op >= Op::equal && node.op <= Op::member) {
      const Mapping* other = mapping_of(last);
      if (mapping == nullptr && other == nullptr) return std::nullopt;
      if (node.op == Op::member || program_.is_constant(first) || program_.is_constant(last)) {
        const bool tests_null =
            node.op == Op::is && program_.is_constant(last) && program_.value_of(last).is_null();
        return tests_null ? id : as_intervals(id, mapping != nullptr ? *mapping : *other);
      }
      const bool are_alike =
          mapping != nullptr && other != nullptr && write_alike(*mapping, *other);
      return are_alike ? std::optional(id) : std::nullopt;
    }
    if (mapping == nullptr) return std::nullopt;
    if (node.op == Op::seconds || node.op == Op::milliseconds) {
      return since_1970(first, node.op, node.constants[0].view());
    }
    const std::optional<Prefix> prefix = as_prefix(program_, node);
    const auto format = prefix ? prefix_format(int64_t(prefix->length)) : std::nullopt;
    if (!format || is_date(*mapping)) return std::nullopt;
    return formatted(first, *format);
  }

  std::optional<NodeId> as_intervals(NodeId comparison, const Mapping& mapping) {
    const Node& node = program_[comparison];
    // `Op::within` is NULL exactly where its argument is.
    const auto is_null = [&](NodeId argument) {
      return program_.is_constant(argument) && program_.value_of(argument).is_null();
    };
    if (node.op == Op::is || std::ranges::any_of(node.arguments, is_null)) return std::nullopt;
    const ValueTest test = *as_value_test(program_, comparison);
    if (test.values.intervals().size() > max_intervals) return std::nullopt;
    std::vector<Value> bounds;
    for (const IntegerInterval& interval : integers_in(test.values, &mapping)) {
      bounds.push_back(Value::integer(interval.low));
      bounds.push_back(Value::integer(interval.high));
    }
    return program_.add(Op::within, {test.subject}, bounds);
  }

  NodeId since_1970(NodeId column, Op op, const Value& reading) {
    const Mapping& mapping = *mapping_of(column);
    if (is_date(mapping)) {
      const int64_t per_day = seconds_per_day * (op == Op::seconds ? 1 : 1000);
      return program_.add(Op::multiply, {column, program_.integer(per_day)});
    }
    return program_.add(op, {column},
                        {reading, Value::integer(ticks_per_second(mapping.type().unit()))});
  }

  NodeId formatted(NodeId column, std::string_view format) {
    const Value as_written = Value::integer(static_cast<int64_t>(TimeReading::capped));
    return program_.add(Op::format_seconds, {since_1970(column, Op::seconds, as_written)},
                        {Value::text(format)});
  }

  const StoredTimes& times_;
  Program& program_;
  std::vector<std::optional<NodeId>> rewritten_;
};

StoredTimes::StoredTimes(const Table& table, const Ranges& rows, AggregateQuery& query) {
  const Ranges groups = table.groups_touching(rows);
  for (const size_t input : inputs_after(query, 0)) {
    if (input >= table.columns().size()) break;
    if (const Mapping* mapping = common_mapping(table, groups, input)) mappings_[input] = *mapping;
  }
  if (mappings_.empty()) return;
  Rewriter rewriter(*this, query.program);
  if (query.condition) query.condition = rewriter.rewrite(*query.condition);
  for (Join& join : query.joins) {
    for (NodeId& key : join.keys) key = rewriter.rewrite(key);
    if (join.condition) join.condition = rewriter.rewrite(*join.condition);
  }
  for (GroupKey& key : query.keys) key.value = rewriter.rewrite_for_comparing(key.value);
  for (Aggregate& aggregate : query.aggregates) {
    aggregate.argument = is_sum(aggregate.function)
                             ? rewriter.rewrite(aggregate.argument)
                             : rewriter.rewrite_for_comparing(aggregate.argument);
  }
}

std::vector<size_t> StoredTimes::columns() const {
  std::vector<size_t> columns;
  columns.reserve(mappings_.size());
  for (const auto& [column, mapping] : mappings_) columns.push_back(column);
  return columns;
}

const Mapping* StoredTimes::mapping_of(const Program& program, NodeId id) const {
  if (program[id].op != Op::input) return nullptr;
  const auto found = mappings_.find(program.index_of(id));
  return found != mappings_.end() ? &found->second : nullptr;
}

void StoredTimes::prepare(Batch& batch) const {
  for (const auto& [column, mapping] : mappings_) {
    Vector& numbers = batch.columns[column];
    numbers.flatten();
    // A NULL's word is 0, which is in order, so NULLs need no care.
    const WordRange range = range_of({numbers.words.data(), batch.rows});
    const IntegerInterval ordered = *mapping.ordered_integers();
    if (range.least < ordered.low || range.greatest > ordered.high) throw TimeOutOfOrder();
  }
}

}  // namespace pq
