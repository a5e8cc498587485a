#pragma once

#include <memory>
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

/// The entries of a dictionary page in their stored form, followed by a NULL.
std::shared_ptr<const Vector> decode_dictionary(Page page, const LeafType& type);

}  // namespace pq
