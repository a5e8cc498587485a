#include "reader/access/cache/spilled_column.h"

#include <algorithm>

#include "reader/access/spill/vector_bytes.h"
#include "reader/base/limits.h"
#include "reader/scan/scan.h"
#include "reader/scan/scan_request.h"

namespace pq {
namespace {

constexpr size_t block_bytes = 4 * kib;
constexpr size_t bytes_per_write = 256 * kib;
// Longer bounds would keep much of the column in memory.
constexpr size_t max_bound_bytes = 64;

Zone zone_of(const Vector& values) {
  Zone zone = {
      .may_have_nulls = true, .may_have_values = false, .lower = Value::highest(), .upper = {}};
  for (size_t row = 0; row < values.size(); ++row) {
    const Value value = values.at(row);
    if (value.is_null()) continue;
    if (!zone.may_have_values || compare(value, zone.lower) < 0) zone.lower = value;
    if (!zone.may_have_values || compare(value, zone.upper) > 0) zone.upper = value;
    zone.may_have_values = true;
  }
  if (!zone.may_have_values) return Zone::of_constant({});
  return std::max(zone.lower.bytes.size(), zone.upper.bytes.size()) > max_bound_bytes ? Zone()
                                                                                      : zone;
}

}  // namespace

SpilledColumn::SpilledColumn(const std::shared_ptr<const Table>& table, size_t column,
                             const Resources& resources)
    : file_(resources.open_spill_file()), reservation_(*resources.budget) {
  first_positions_.push_back(0);
  offsets_.push_back(0);
  Scan scan(table,
            {.rows = Ranges({0, table->rows()}),
             .required_columns = {column},
             .counts_pruning = false,
             .includes_deleted_rows = true},
            resources.interrupt);
  Buffer<char> unwritten;
  Vector values;
  for (Batch batch; scan.next(batch);) {
    resources.interrupt.check();
    for (size_t row = 0; row < batch.rows; ++row) {
      const Value value = batch.columns[column].at(row);
      // A long value gets a block of its own.
      if (values.size() != 0 && values.used_bytes() + value.bytes.size() >= block_bytes) {
        add_block(values, unwritten);
        values.reset();
      }
      values.append(value);
    }
  }
  add_block(values, unwritten);
  file_->append(view(unwritten));
  zones_.finish();
  reservation_.resize(zones_.allocated_bytes() + 2 * offsets_.allocated_bytes());
}

void SpilledColumn::add_block(const Vector& values, Buffer<char>& unwritten) {
  write_vector(values, unwritten);
  zones_.add(zone_of(values));
  first_positions_.push_back(first_positions_.back() + values.size());
  offsets_.push_back(file_->size() + unwritten.size());
  if (unwritten.size() < bytes_per_write) return;
  file_->append(view(unwritten));
  unwritten.clear();
}

size_t SpilledColumn::block_of(uint64_t position) const {
  const uint64_t* after =
      std::upper_bound(first_positions_.begin(), first_positions_.end(), position);
  return static_cast<size_t>(after - first_positions_.begin()) - 1;
}

Block& SpilledColumn::block(uint64_t position) {
  if (last_read_ && last_read_->rows().contains(position)) return *last_read_;
  const size_t index = block_of(position);
  file_->read(offsets_[index], offsets_[index + 1] - offsets_[index], bytes_);
  ByteCursor in(view(bytes_), "a temporary file");
  Vector values;
  read_vector(in, values);
  return last_read_.emplace(Range{first_positions_[index], first_positions_[index + 1]},
                            std::move(values), nullptr);
}

Ranges SpilledColumn::matching_rows(const ValueSet& set, uint64_t& cost) const {
  Ranges matching;
  uint64_t tested = 0;
  for (const Range& blocks : zones_.matching(set, tested)) {
    matching.add({first_positions_[blocks.begin], first_positions_[blocks.end]});
  }
  cost += tested * costs::test_zone;
  return matching;
}

}  // namespace pq
