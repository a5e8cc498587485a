#pragma once

#include <string_view>

#include "reader/base/buffer.h"
#include "reader/column/page_directory.h"

namespace pq {

/// A page that has been read, checked and decompressed.
struct Page {
  PageHeader header;  ///< Without its statistics.
  Buffer<char> buffer;
  std::string_view body;  ///< Levels, then values: the end of `buffer`.
};

Page read_page(const ChunkSource& source, Codec codec, const PageEntry& entry);

}  // namespace pq
