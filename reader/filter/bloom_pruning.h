#pragma once

#include "reader/column/chunk.h"
#include "reader/filter/matcher.h"

namespace pq {

/// Whether the chunk's bloom filter proves that no row satisfies `matcher`, which has a mapping.
bool bloom_filter_excludes(const Chunk& chunk, const Matcher& matcher);

}  // namespace pq
