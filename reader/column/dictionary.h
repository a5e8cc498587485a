#pragma once

#include <memory>

#include "reader/column/page.h"

namespace pq {

/// The entries of a dictionary page in their stored form, followed by a NULL.
std::shared_ptr<const Vector> decode_dictionary(Page page, const LeafType& type);

struct DictionaryStart {
  std::shared_ptr<const Vector> entries;  ///< As `decode_dictionary`; null if it was not worth it.
  bool is_whole = false;
};

/// Reads a large dictionary only as far as about its first `wanted` entries. Writers number values
/// as they first meet them, so the first rows of a chunk need no more entries than they are rows.
DictionaryStart read_dictionary_start(const ChunkSource& source, Codec codec,
                                      const PageEntry& entry, uint64_t wanted);

}  // namespace pq
