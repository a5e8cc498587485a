#include "ext/view/joined_tables.h"

#include <algorithm>

#include "reader/aggregate/join_table.h"
#include "reader/aggregate/pipeline.h"
#include "reader/compute/declined.h"
#include "reader/compute/vectors.h"

namespace pq::ext {
namespace {

constexpr size_t batch_rows = 4096;
constexpr size_t batch_bytes = 256 * 1024;

class Loader {
 public:
  Loader(const Program& program, const JoinedTable& source, const Join& join, size_t max_bytes)
      : source_(source),
        join_(join),
        max_bytes_(max_bytes),
        table_(std::make_shared<JoinTable>(source.keys.size(), join.inputs.size())),
        evaluator_(program),
        columns_(source.selected.size()),
        taken_(source.keys.size() + join.inputs.size()) {
    frame_.inputs.resize(source.selected.back() + 1);
    for (size_t i = 0; i < columns_.size(); ++i) frame_.inputs[source.selected[i]] = &columns_[i];
  }

  void add_row(sqlite3_stmt* row) {
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Value value = column_value(row, i);
      columns_[i].append(value);
      bytes_ += value.bytes.size();
    }
    if (++frame_.rows == batch_rows || bytes_ > batch_bytes) add_batch();
  }

  std::shared_ptr<const JoinTable> finish() {
    add_batch();
    table_->finish(join_.is_left);
    return table_;
  }

 private:
  void add_batch() {
    if (frame_.rows == 0) return;
    evaluator_.start(frame_);
    std::vector<const Vector*> vectors;
    vectors.reserve(source_.keys.size());
    for (const NodeId key : source_.keys) vectors.push_back(&evaluator_.evaluate_flat(key));
    // A NULL key equals nothing.
    std::erase_if(vectors, [&](const Vector* key) { return lacks_nulls(*key, frame_.rows); });
    rows_.clear();
    for (uint32_t row = 0; row < frame_.rows; ++row) {
      const auto is_null = [&](const Vector* key) { return key->at(row).is_null(); };
      if (std::ranges::none_of(vectors, is_null)) rows_.push_back(row);
    }
    auto next = taken_.begin();
    for (const NodeId key : source_.keys) take_rows(evaluator_.evaluate_flat(key), rows_, *next++);
    for (const size_t input : join_.inputs) take_rows(*frame_.inputs[input], rows_, *next++);
    if (!rows_.empty()) table_->append(taken_);
    if (table_->bytes() > max_bytes_) decline("a joined table does not fit the memory budget");
    for (Vector& column : columns_) column.reset();
    frame_.rows = bytes_ = 0;
  }

  const JoinedTable& source_;
  const Join& join_;
  size_t max_bytes_;
  std::shared_ptr<JoinTable> table_;
  Evaluator evaluator_;
  std::vector<Vector> columns_;
  std::vector<Vector> taken_;
  Frame frame_;
  size_t bytes_ = 0;
  Buffer<uint32_t> rows_;
};

}  // namespace

size_t load_joined_tables(sqlite3* db, ViewPlan& plan, JoinLimits limits) try {
  const std::vector<size_t> needed = inputs_after(plan.query, 0);
  size_t bytes = 0;
  for (size_t i = 0; i < plan.joined_tables.size(); ++i) {
    const JoinedTable& source = plan.joined_tables[i];
    Join& join = plan.query.joins[i];
    join.inputs.clear();
    std::ranges::set_intersection(source.selected, needed, std::back_inserter(join.inputs));
    Loader loader(plan.query.program, source, join, limits.bytes - std::min(bytes, limits.bytes));
    const Statement rows = prepare(db, source.select);
    for (uint64_t count = 0; step(rows.get()); ++count) {
      if (count == limits.rows) decline("a joined table is much larger than the Parquet table");
      loader.add_row(rows.get());
    }
    join.table = loader.finish();
    bytes += join.table->bytes();
  }
  return bytes;
} catch (const StatementError& error) {
  // The row that failed may be one that the join never reaches.
  decline_after(error, "a joined table cannot be read by itself");
}

}  // namespace pq::ext
