#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "reader/format/enums.h"
#include "reader/format/statistics.h"

namespace pq {

/// A PageHeader, merged with the header of its own type of page. Sizes and counts are checked.
struct PageHeader {
  PageType type = PageType::index;
  size_t header_bytes = 0;
  size_t compressed_bytes = 0;
  size_t uncompressed_bytes = 0;
  std::optional<uint32_t> crc;

  size_t num_values = 0;  ///< NULLs included.
  Encoding encoding = Encoding::plain;
  Statistics statistics;

  /// Version 1 only.
  Encoding definition_encoding = Encoding::rle;
  Encoding repetition_encoding = Encoding::rle;

  /// Version 2 only, where the levels come first and are never compressed.
  size_t definition_bytes = 0;
  size_t repetition_bytes = 0;
  bool is_compressed = true;

  bool is_data() const { return type == PageType::data || type == PageType::data_v2; }
};

/// Parses the header at the start of `bytes`, which its statistics point into.
PageHeader parse_page_header(std::string_view bytes);

}  // namespace pq
