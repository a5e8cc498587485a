#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "reader/codec/codec.h"
#include "reader/format/enums.h"
#include "reader/format/statistics.h"

namespace pq {

/// Where something lies in the file; an offset of 0 means that it is absent.
struct Extent {
  int64_t offset = 0;
  int64_t length = 0;

  bool present() const { return offset > 0; }
};

/// The footer's ColumnChunk and its ColumnMetaData. Nothing in it has been checked.
struct ColumnChunk {
  bool has_metadata = false;
  bool is_encrypted = false;
  std::string_view file_path;  ///< Not empty when the pages are in another file.

  PhysicalType type = PhysicalType::boolean;
  Codec codec = Codec::uncompressed;
  uint32_t encodings = 0;  ///< One bit for each `Encoding`.
  int64_t num_values = 0;
  int64_t uncompressed_bytes = 0;
  int64_t compressed_bytes = 0;
  int64_t data_page_offset = 0;
  int64_t dictionary_page_offset = 0;
  Statistics statistics;

  /// Whether every data page holds dictionary codes, if the writer counted the pages.
  std::optional<bool> only_dictionary_pages;

  Extent offset_index;
  Extent column_index;
  Extent bloom_filter;  ///< Its length may be missing.

  bool lists(Encoding encoding) const { return (encodings >> static_cast<int>(encoding) & 1) != 0; }
  bool lists_dictionary() const {
    return lists(Encoding::plain_dictionary) || lists(Encoding::rle_dictionary);
  }

  /// `dictionary_page_offset` may be 0, or absent though the first page is a dictionary.
  int64_t first_page_offset() const {
    const bool has_dictionary_offset =
        dictionary_page_offset > 0 &&
        (dictionary_page_offset < data_page_offset || data_page_offset <= 0);
    return has_dictionary_offset ? dictionary_page_offset : data_page_offset;
  }
};

ColumnChunk parse_column_chunk(std::string_view bytes);

}  // namespace pq
