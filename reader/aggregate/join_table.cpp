#include "reader/aggregate/join_table.h"

#include <numeric>

#include "reader/compute/vectors.h"

namespace pq {
namespace {

// Keys in which each whole real has become the integer that it equals.
class ComparableKeys {
 public:
  ComparableKeys(std::span<const Vector* const> keys, size_t rows)
      : pointers_(keys.begin(), keys.end()), converted_(keys.size()) {
    for (size_t i = 0; i < keys.size(); ++i) {
      if (keys[i]->kind != Kind::real && keys[i]->kind != Kind::mixed) continue;
      for (size_t row = 0; row < rows; ++row) {
        const Value value = keys[i]->at(row);
        // A whole real hashes as its integer does.
        const Value whole = Value::integer(static_cast<int64_t>(hash(value)));
        converted_[i].append(compare(value, whole) == 0 ? whole : value);
      }
      pointers_[i] = &converted_[i];
    }
  }

  std::span<const Vector* const> vectors() const { return pointers_; }

 private:
  std::vector<const Vector*> pointers_;
  std::vector<Vector> converted_;
};

}  // namespace

void JoinTable::append(std::span<const Vector> rows) {
  const size_t count = rows[0].size();
  const size_t key_count = keys_.columns().size();
  std::vector<const Vector*> keys;
  keys.reserve(key_count);
  for (const Vector& key : rows.first(key_count)) keys.push_back(&key);
  Buffer<uint32_t> ids;
  keys_.add_all(ComparableKeys(keys, count).vectors(), count, ids);
  key_of_row_.append(ids.data(), count);
  for (size_t i = 0; i < columns_.size(); ++i) append_column(i, rows[key_count + i]);
  rows_ += count;
}

void JoinTable::append_column(size_t index, const Vector& values) {
  if (rows_ == 0 && has_bytes(values.kind)) texts_[index] = std::make_unique<ValueIds>();
  Vector& column = columns_[index];
  if (!texts_[index]) return column.append(values);
  texts_[index]->add_all(values, values.size(), column.codes.extend(values.size()));
}

void JoinTable::finish(bool needs_null_row) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    Vector& column = columns_[i];
    if (!texts_[i]) {
      if (needs_null_row) column.append(Value());
      continue;
    }
    auto entries = std::make_shared<Vector>();
    entries->append(texts_[i]->values());
    texts_[i].reset();
    column.kind = entries->kind;
    column.has_null_codes = needs_null_row || !lacks_nulls(*entries, entries->size());
    if (needs_null_row) column.codes.push_back(static_cast<uint32_t>(entries->size()));
    entries->append(Value());
    column.dictionary = std::move(entries);
  }
  if (!has_unique_keys()) sort_rows_by_key();
  key_of_row_ = {};
}

void JoinTable::sort_rows_by_key() {
  starts_.resize(keys_.size() + 1, 0);
  for (const uint32_t key : key_of_row_) ++starts_[key];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  rows_by_key_.resize(rows_);
  for (auto row = static_cast<uint32_t>(rows_); row-- > 0;) {
    rows_by_key_[--starts_[key_of_row_[row]]] = row;
  }
}

void JoinTable::find(std::span<const Vector* const> keys, size_t rows, Buffer<uint32_t>& ids,
                     KeyIds::Finder& finder) const {
  keys_.find_all(ComparableKeys(keys, rows).vectors(), rows, ids, finder);
}

ValueSet JoinTable::values_of_key(size_t key) const {
  constexpr size_t few = 1000;
  const Vector& values = keys_.columns()[key].values();
  if (values.size() <= few) {
    std::vector<ValueSet> points;
    points.reserve(values.size());
    for (size_t i = 0; i < values.size(); ++i) points.push_back(ValueSet::only(values.at(i)));
    return ValueSet::union_of(std::move(points));
  }
  Value least = values.at(0);
  Value greatest = least;
  for (size_t i = 1; i < values.size(); ++i) {
    const Value value = values.at(i);
    if (compare(value, least) < 0) least = value;
    if (compare(value, greatest) > 0) greatest = value;
  }
  return ValueSet::above(least, true).intersect(ValueSet::below(greatest, true));
}

size_t JoinTable::bytes() const {
  size_t total =
      keys_.bytes() + used_bytes(key_of_row_) + used_bytes(starts_) + used_bytes(rows_by_key_);
  for (size_t i = 0; i < columns_.size(); ++i) {
    total += columns_[i].used_bytes() + (texts_[i] ? texts_[i]->bytes() : 0);
    if (columns_[i].dictionary) total += columns_[i].dictionary->used_bytes();
  }
  return total;
}

}  // namespace pq
