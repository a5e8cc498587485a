#pragma once

#include <memory>
#include <optional>
#include <span>

#include "reader/column/chunk.h"
#include "reader/encoding/decoder.h"
#include "reader/encoding/rle.h"

namespace pq {

/// Decodes the three streams of one data page at a time. Not thread-safe.
///
/// Values come in their stored form, or as codes into the stored dictionary. They may borrow from
/// the page, and so last only until the next call.
class PageDecoder {
 public:
  explicit PageDecoder(const Chunk& chunk) : chunk_(chunk) {}

  void open(const PageEntry& entry);

  /// Entries in the page, NULLs included.
  size_t size() const { return page_->header.num_values; }

  /// These yield zeros for a column that stores no such levels.
  RleDecoder& repetition_levels() { return repetition_levels_; }
  RleDecoder& definition_levels() { return definition_levels_; }

  /// Each replaces `out`. Counts and indexes leave out NULLs.
  void read(size_t count, Vector& out);
  void pick(std::span<const uint32_t> indexes, size_t total, Vector& out);
  void skip(size_t count);

  /// The bytes of the page's values if they are PLAIN, for a caller that decodes them itself.
  std::optional<ByteCursor> plain_values() const;

  size_t held_bytes() const { return page_ ? page_->buffer.size() : 0; }

 private:
  RleDecoder levels_v1(ByteCursor& in, Encoding encoding, unsigned max_level, Buffer<char>& own);
  void start_values();
  void finish(Vector& out);

  const Chunk& chunk_;
  std::shared_ptr<const Page> page_;
  // Held so that a second reader of the chunk, a little behind, need not decompress it again.
  std::shared_ptr<const Page> previous_page_;
  RleDecoder repetition_levels_;
  RleDecoder definition_levels_;
  Buffer<char> rewritten_repetitions_;
  Buffer<char> rewritten_definitions_;

  // Set up at the first value, because a page of NULLs may lack even a header for its values.
  std::string_view value_bytes_;
  bool values_started_ = false;
  std::unique_ptr<Decoder> decoder_;  // Null for dictionary codes.
  RleDecoder codes_;
  std::shared_ptr<const Vector> dictionary_;
  std::shared_ptr<const Vector> dictionary_start_;  // Serves until a code lies beyond it.
};

}  // namespace pq
