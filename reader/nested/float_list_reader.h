#pragma once

#include <optional>

#include "reader/column/column_reader.h"
#include "reader/column/page_decoder.h"
#include "reader/nested/shape.h"

namespace pq {

/// Whether the field is a list of FLOAT16, FLOAT or DOUBLE, in any layout.
bool is_float_list(const Field& field);

/// Reads a list of floats as a blob of little-endian float32, with NaN for a NULL element.
///
/// Embeddings have hundreds of elements, so it takes levels a run at a time and copies PLAIN floats
/// as they are, where a `LeafCursor` would visit each.
class FloatListReader final : public ColumnReader {
 public:
  /// `chunk` is that of the list's leaf, and must outlive the reader.
  FloatListReader(const Shape& list, const Chunk& chunk);

  void read(const Selection& rows, Vector& out) override;
  size_t held_bytes() const override { return page_.held_bytes(); }

 private:
  void seek(uint64_t row);
  bool find_entry();
  template <class OnEntries>
  void take_row(const OnEntries& on_entries);

  void skip_entries(size_t count);
  void append_row(Vector& out);
  uint32_t append_entries(size_t count, Vector& out);
  void append_values(size_t count, Vector& out);

  const Chunk& chunk_;
  // The definition levels from which the list is not NULL, and from which it is not empty.
  uint32_t list_level_;
  uint32_t element_level_;

  PageDecoder page_;
  size_t next_page_ = 0;
  size_t entries_left_ = 0;  // In the open page.
  uint64_t row_ = 0;

  std::optional<ByteCursor> plain_floats_;  // Set where it replaces the page's own decoder.
  Buffer<uint32_t> levels_ = Buffer<uint32_t>(1);
  Vector values_;
};

}  // namespace pq
