#include "reader/column/column_reader.h"

#include "reader/base/limits.h"

namespace pq {

void LeafColumnReader::read(const Selection& rows, Vector& out) {
  for (Selection left = rows; left.count != 0;) {
    left = left.without_first(reader_.read_some(left, stored_));
    if (form_ == ValueForm::stored) {
      out.append(stored_);
    } else {
      append_converted(out);
    }
  }
}

uint64_t LeafColumnReader::end_of_like_rows(uint64_t row) const {
  // In a smaller chunk, even all values together do no harm.
  constexpr int64_t least_bytes_to_matter = 16 * mib;
  if (chunk_.metadata().uncompressed_bytes < least_bytes_to_matter ||
      chunk_.leaf().type.physical.type != PhysicalType::byte_array) {
    return UINT64_MAX;
  }
  try {
    return chunk_.page_of_row(row).span.end;
  } catch (const Error&) {
    return UINT64_MAX;  // Reading the row will meet the error.
  }
}

void LeafColumnReader::append_converted(Vector& out) {
  if (stored_.dictionary && !sql_dictionary_) {
    sql_dictionary_ = chunk_.sql_dictionary(mapping_, stored_.size());
  }
  if (!stored_.dictionary || !sql_dictionary_) {
    if (stored_.dictionary && mapping_.is_identity() && stored_.kind == mapping_.sql_kind()) {
      out.flatten();
      return out.gather(*stored_.dictionary, stored_.codes, stored_.has_null_codes);
    }
    stored_.flatten();
    return mapping_.convert(stored_, out);
  }
  if (is_number(sql_dictionary_->kind)) {
    // Looking numbers up here spares the consumer's thread the cache misses.
    out.flatten();
    return out.gather(*sql_dictionary_, stored_.codes, stored_.has_null_codes);
  }
  stored_.dictionary = sql_dictionary_;
  stored_.kind = sql_dictionary_->kind;
  out.append(stored_);
}

}  // namespace pq
