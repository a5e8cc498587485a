#pragma once

#include <cstdint>
#include <optional>

#include "reader/column/page_decoder.h"

namespace pq {

/// Steps through a leaf's entries: a repetition level, a definition level and perhaps a value.
/// It decodes a stretch at a time, so a row of any length takes little memory.
/// Not thread-safe; `chunk` must outlive it.
class LeafCursor {
 public:
  explicit LeafCursor(const Chunk& chunk)
      : chunk_(chunk),
        page_(chunk),
        rows_(chunk.source().rows()),
        present_level_(chunk.leaf().definition_level) {}

  /// Moves forward to the first entry of `row`.
  void seek(uint64_t row) {
    if (row != row_ || repetition() != 0) seek_further(row);
  }

  /// Says that the current row's entries were all consumed.
  void finish_row() {
    if (++row_ == rows_) check_end();
  }

  /// The next entry's level; 0 at the end of the chunk.
  [[gnu::always_inline]] uint32_t repetition() {
    return position_ < size_ || refill() ? repetitions_[position_] : 0;
  }

  [[gnu::always_inline]] uint32_t definition() {
    if (position_ == size_ && !refill()) ends_early();
    return definitions_[position_];
  }

  /// Consumes an entry, and returns its value in the stored form, which lasts until the next call.
  Value take() {
    const bool has_value = definition() == present_level_;
    ++position_;
    return has_value ? values_.at(value_position_++) : Value();
  }

  /// Of the values last decoded; the greatest size there is if they came from no dictionary.
  size_t dictionary_size() const { return dictionary_size_; }

  /// The place of the next entry's value in the chunk's dictionary, if it has one.
  [[gnu::always_inline]] std::optional<uint32_t> code() {
    if (definition() != present_level_ || !values_.dictionary) return std::nullopt;
    return values_.codes[value_position_];
  }

  /// Consumes an entry that has a `code`.
  void skip_coded() {
    ++position_;
    ++value_position_;
  }

  /// As `take`, for a leaf whose values are stored as integers.
  [[gnu::always_inline]] std::optional<int64_t> take_integer() {
    const bool has_value = definition() == present_level_;
    ++position_;
    if (!has_value) return std::nullopt;
    const size_t index = value_position_++;
    return values_.dictionary ? values_.dictionary->words[values_.codes[index]]
                              : values_.words[index];
  }

  const Field& leaf() const { return chunk_.leaf(); }
  size_t held_bytes() const { return page_.held_bytes(); }

 private:
  void seek_further(uint64_t row);
  void check_end() const;
  bool refill();
  bool open_next_page();
  void jump_towards(uint64_t row);
  void skip_rows(uint64_t count);
  bool at_page_end() const { return position_ == size_ && undecoded_ == 0; }
  [[noreturn]] static void ends_early();

  const Chunk& chunk_;
  PageDecoder page_;
  uint64_t rows_;
  uint32_t present_level_;
  size_t next_page_ = 0;
  size_t undecoded_ = 0;  // Entries of the open page.
  uint64_t row_ = 0;

  Buffer<uint32_t> repetitions_;
  Buffer<uint32_t> definitions_;
  Vector values_;
  size_t dictionary_size_ = SIZE_MAX;
  size_t size_ = 0;
  size_t position_ = 0;
  size_t value_position_ = 0;
};

}  // namespace pq
