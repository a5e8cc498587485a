#include "reader/aggregate/footer_answers.h"

#include "reader/filter/stored_intervals.h"
#include "reader/filter/trust.h"
#include "reader/scan/group_columns.h"

namespace pq {
namespace {

bool passes_every_row(const Predicate& predicate, const Zone& zone) {
  if (!predicate.is_plain() || (zone.may_have_nulls && !predicate.values.has_null())) return false;
  if (!zone.may_have_values || predicate.values.has_every_value()) return true;
  return zone.has_bounds() &&
         std::ranges::any_of(predicate.values.intervals(), [&](const Interval& interval) {
           return !interval.is_after(zone.lower) && !interval.is_before(zone.upper);
         });
}

class FooterReader {
 public:
  FooterReader(const Table& table, const AggregateQuery& query, const StoredTimes& times)
      : table_(table),
        query_(query),
        times_(times),
        values_(query.program),
        trusts_(query.aggregates.size()) {
    std::vector<NodeId> roots;
    if (query.condition) roots.push_back(*query.condition);
    for (const GroupKey& key : query.keys) roots.push_back(key.value);
    key_columns_ = query.program.inputs_of(roots);
    constants_.resize(key_columns_.size());
    frame_ = {1, std::vector<const Vector*>(table.columns().size())};
  }

  // Whether the row group's footer answers. If so, `add` may follow.
  bool read(size_t index) {
    const RowGroup& group = table_.groups()[index];
    if (table_.deleted().overlaps(group.rows)) return false;
    for (size_t i = 0; i < key_columns_.size(); ++i) {
      const std::optional<Value> value = table_.constant(group, key_columns_[i]);
      if (!value) return false;
      constants_[i].reset();
      constants_[i].append(*value);
      frame_.inputs[key_columns_[i]] = &constants_[i];
    }
    for (const ColumnFilter& filter : query_.filters) {
      if (!passes_every_row(filter.predicate, table_.zones(filter.column)[index])) return false;
    }
    partials_.clear();
    for (const Aggregate& aggregate : query_.aggregates) {
      const std::optional<Value> partial =
          partial_result(aggregate, index, trusts_[partials_.size()]);
      if (!partial) return false;
      partials_.push_back(*partial);
    }
    return true;
  }

  void add(size_t index, GroupTable& groups) {
    GroupColumns(table_, index).verify_row_count();
    values_.start(frame_);
    if (query_.condition && values_.evaluate(*query_.condition).at(0).word == 0) return;
    groups.add_partials(values_, partials_, table_.groups()[index].rows.begin);
  }

 private:
  std::optional<Value> partial_result(const Aggregate& aggregate, size_t index,
                                      Trust& trust) const {
    const Program& program = query_.program;
    const RowGroup& group = table_.groups()[index];
    const auto rows = static_cast<int64_t>(group.rows.size());
    const bool is_count = aggregate.function == AggregateFunction::count;
    const auto of_constant = [&](const Value& value) {
      return is_count ? Value::integer(value.is_null() ? 0 : rows) : value;
    };
    if (program.is_constant(aggregate.argument)) {
      return of_constant(program.value_of(aggregate.argument));
    }
    const size_t column = program.index_of(aggregate.argument);
    if (const std::optional<Value> value = table_.constant(group, column)) {
      return of_constant(*value);
    }
    const ColumnSource& source = table_.source(group, column);
    if (source.origin != ColumnSource::Origin::leaf || source.mapping.changes_type() ||
        !table_.settings().use_statistics) {
      return std::nullopt;
    }
    const ChunkSource from = table_.chunk_source(group, *source.field);
    const ColumnChunk chunk =
        located([&] { return from.file->place(*from.leaf, group.index); },
                [&] { return from.file->footer().chunk(group.index, from.leaf->first_leaf); });
    const Zone zone = trust.chunk_zone(from, chunk, source.mapping);
    if (!zone.may_have_values) return of_constant({});
    if (is_count) {
      if (!zone.may_have_nulls) return Value::integer(rows);
      // NaN is NULL too, and is not among the NULLs that were counted.
      const std::optional<int64_t> nulls = Trust::null_count(from, chunk);
      if (!nulls || *nulls >= rows || from.leaf->type.stored_kind() == Kind::real) {
        return std::nullopt;
      }
      return Value::integer(rows - *nulls);
    }
    if (!zone.has_bounds() || !Trust::has_exact_bounds(from, chunk)) return std::nullopt;
    const Value bound = aggregate.function == AggregateFunction::min ? zone.lower : zone.upper;
    // Writers give a bound of zero the sign that is safe, not that of the values.
    if (bound.kind == Kind::real) return Value::real(bound.as_real() + 0.0);
    const Mapping* stored = times_.mapping_of(program, aggregate.argument);
    if (stored == nullptr) return bound;
    return Value::integer(integers_in(ValueSet::only(bound), stored).at(0).low);
  }

  const Table& table_;
  const AggregateQuery& query_;
  const StoredTimes& times_;
  Evaluator values_;
  std::vector<Trust> trusts_;  // Each holds the text of one partial result.
  std::vector<size_t> key_columns_;
  std::vector<Vector> constants_;
  Frame frame_;
  std::vector<Value> partials_;
};

bool may_come_from_footers(const Program& program, const Aggregate& aggregate) {
  return !is_sum(aggregate.function) && !aggregate.is_distinct &&
         program[aggregate.argument].arguments.empty();
}

}  // namespace

Ranges answer_from_footers(const Table& table, const Ranges& rows, const AggregateQuery& query,
                           const StoredTimes& times, GroupTable& groups,
                           const Interrupt& interrupt) {
  const auto suits = [&](const Aggregate& a) { return may_come_from_footers(query.program, a); };
  if (!query.joins.empty() || !std::ranges::all_of(query.aggregates, suits)) return rows;
  FooterReader footers(table, query, times);
  Ranges answered;
  for (const Range& range : table.groups_touching(rows)) {
    for (uint64_t index = range.begin; index < range.end; ++index) {
      if (index % 256 == 0) interrupt.check();
      if (!footers.read(index)) {
        // Groups must be met in the order of the rows.
        if (!query.keys.empty()) return rows.subtract(answered);
        continue;
      }
      footers.add(index, groups);
      answered.add(table.groups()[index].rows);
    }
  }
  return rows.subtract(answered);
}

}  // namespace pq
