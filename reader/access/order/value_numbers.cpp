#include "reader/access/order/value_numbers.h"

#include <bit>

namespace pq {
namespace {

constexpr uint32_t unknown = UINT32_MAX;
constexpr size_t least_slots = 256;
// Collisions are mispredicted branches, so a table that fits the cache is kept very sparse.
constexpr size_t max_sparse_slots = 32 * 1024;
// Keys that were chosen to collide must not take quadratic time.
constexpr size_t max_collisions = 256;

}  // namespace

void ValueNumbers::grow() {
  Buffer<Slot> old = std::move(slots_);
  slots_.resize(std::max(old.size() * 2, least_slots), Slot());
  shift_ = 64 - static_cast<unsigned>(std::countr_zero(slots_.size()));
  for (const Slot& slot : old) {
    if (slot.kind == Kind::mixed) continue;
    size_t index = home_of(slot.tag);
    while (slots_[index].kind != Kind::mixed) index = (index + 1) & (slots_.size() - 1);
    slots_[index] = slot;
  }
}

uint32_t ValueNumbers::number_of(const Value& value) {
  const bool is_bytes = has_bytes(value.kind);
  const uint64_t tag = is_bytes ? hash(value) : static_cast<uint64_t>(value.word);
  size_t index = home_of(tag);
  for (size_t collisions = 0; slots_[index].kind != Kind::mixed; ++collisions) {
    const Slot& slot = slots_[index];
    if (slot.tag == tag && slot.kind == value.kind &&
        (!is_bytes || distinct_.bytes_at(slot.number) == value.bytes)) {
      return slot.number;
    }
    if (collisions == max_collisions) {
      has_failed_ = true;
      return 0;
    }
    index = (index + 1) & (slots_.size() - 1);
  }
  has_integer_ = has_integer_ || value.kind == Kind::integer;
  has_real_ = has_real_ || value.kind == Kind::real;
  const bool is_minus_zero = value.kind == Kind::real && value.word == INT64_MIN;
  has_failed_ = has_failed_ || is_minus_zero || (has_integer_ && has_real_);
  const auto number = static_cast<uint32_t>(distinct_.size());
  distinct_.append(value);
  slots_[index] = {tag, number, value.kind};
  if (distinct_.size() * (slots_.size() < max_sparse_slots ? 32 : 2) > slots_.size()) grow();
  return number;
}

void ValueNumbers::number_words(const Vector& values, uint32_t* numbers) {
  const int64_t* words = values.words.data();
  const size_t rows = values.words.size();
  for (size_t row = 0; row < rows; ++row) {
    const auto tag = static_cast<uint64_t>(words[row]);
    const Slot& slot = slots_[home_of(tag)];
    const bool is_home = slot.tag == tag && slot.kind == values.kind_at(row);
    numbers[row] = is_home ? slot.number : number_of(values.at(row));
  }
}

void ValueNumbers::number_codes(const Vector& values, uint32_t* numbers) {
  if (values.dictionary != dictionary_) {
    dictionary_ = values.dictionary;
    number_of_code_.clear();
    number_of_code_.resize(dictionary_->size(), unknown);
  }
  uint32_t* known = number_of_code_.data();
  for (const uint32_t code : values.codes) {
    if (known[code] == unknown) known[code] = number_of(dictionary_->at(code));
    *numbers++ = known[code];
  }
}

bool ValueNumbers::number(const Vector& values, Buffer<uint32_t>& numbers) {
  if (slots_.empty()) grow();
  numbers.resize(values.size());
  if (values.dictionary) {
    number_codes(values, numbers.data());
  } else if (is_number(values.kind)) {
    number_words(values, numbers.data());
  } else {
    for (size_t row = 0; row < numbers.size(); ++row) numbers[row] = number_of(values.at(row));
  }
  return !has_failed_;
}

std::shared_ptr<const Vector> ValueNumbers::take_dictionary() {
  distinct_.append(Value());
  auto dictionary = std::make_shared<const Vector>(std::move(distinct_));
  *this = {};
  return dictionary;
}

// The values count three times, since sorting them makes copies.
size_t ValueNumbers::bytes() const { return slots_.allocated_bytes() + 3 * distinct_.used_bytes(); }

}  // namespace pq
