#pragma once

#include "reader/column/page_decoder.h"
#include "reader/column/selection.h"

namespace pq {

/// Decodes a chunk that has one value for each row. Not thread-safe; `chunk` must outlive it.
class FlatReader {
 public:
  explicit FlatReader(const Chunk& chunk) : chunk_(chunk), page_(chunk) {}

  /// Replaces `out` with the leading selected rows that lie in one page, at least one, in their
  /// stored form, and returns their number. They last until the next call.
  ///
  /// Rows must not precede those of the last call. Pages between are not read.
  size_t read_some(const Selection& rows, Vector& out);

  size_t held_bytes() const { return page_.held_bytes(); }

 private:
  void seek(uint64_t row);
  void read_with_nulls(const Selection& rows, size_t span, Vector& out);

  const Chunk& chunk_;
  PageDecoder page_;
  Range unread_;  // Rows of the open page.
  Buffer<uint32_t> levels_;
  Buffer<uint32_t> indexes_;
};

}  // namespace pq
