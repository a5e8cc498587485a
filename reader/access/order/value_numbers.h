#pragma once

#include <cstdint>
#include <memory>

#include "reader/base/vector.h"

namespace pq {

/// Numbers a column's distinct values from 0, in order of first appearance.
class ValueNumbers {
 public:
  /// Replaces `numbers` with that of each row. False if equal values might have been given
  /// different numbers, as 0.0 and -0.0 or 1 and 1.0 would, or if their hashes collide badly.
  bool number(const Vector& values, Buffer<uint32_t>& numbers);

  /// By number.
  const Vector& distinct() const { return distinct_; }

  /// Ends the numbering, and gives the distinct values, followed by a NULL.
  std::shared_ptr<const Vector> take_dictionary();

  size_t bytes() const;

 private:
  struct Slot {
    uint64_t tag = 0;  // A number's word, or the hash of bytes.
    uint32_t number = 0;
    Kind kind = Kind::mixed;  // While the slot is free.
  };

  size_t home_of(uint64_t tag) const { return tag * hash_multiplier >> shift_; }
  uint32_t number_of(const Value& value);
  void number_words(const Vector& values, uint32_t* numbers);
  void number_codes(const Vector& values, uint32_t* numbers);
  void grow();

  Buffer<Slot> slots_;
  unsigned shift_ = 0;
  Vector distinct_;
  bool has_integer_ = false;
  bool has_real_ = false;
  bool has_failed_ = false;

  std::shared_ptr<const Vector> dictionary_;
  Buffer<uint32_t> number_of_code_;
};

}  // namespace pq
