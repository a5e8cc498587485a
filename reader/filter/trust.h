#pragma once

#include <optional>
#include <string>

#include "reader/column/chunk.h"
#include "reader/filter/zone_map.h"
#include "reader/format/page_index.h"

namespace pq {

/// Decides which of a writer's statistics to believe, and turns those into zones. The rules
/// for every file are here, and those for particular writers in writer_faults.h.
///
/// One object serves many chunks without allocating. A zone's bounds last until the next call.
class Trust {
 public:
  /// May read the chunk's column index, where only that can vouch for the bounds.
  Zone chunk_zone(const ChunkSource& source, const ColumnChunk& chunk, const Mapping& mapping);

  Zone page_zone(const Chunk& chunk, const Mapping& mapping, const Statistics& statistics,
                 uint64_t rows);
  Zone page_zone(const Chunk& chunk, const Mapping& mapping, const ColumnIndex& index,
                 const PageEntry& page);

  /// The chunk's count of NULLs, if it has one that can be believed.
  static std::optional<int64_t> null_count(const ChunkSource& source, const ColumnChunk& chunk);

  /// Whether the bounds of the chunk's zone, if it has any, are values that the chunk holds.
  static bool has_exact_bounds(const ChunkSource& source, const ColumnChunk& chunk);

 private:
  Zone zone(const ChunkSource& source, const ColumnChunk& chunk, const Mapping& mapping,
            const Statistics& statistics, uint64_t rows);
  Value stored_bound(std::string_view bytes, const LeafType& type);

  Vector decoded_;
  std::string lower_text_;
  std::string upper_text_;
};

/// Empty if the chunk has none that can be read. The result points into `bytes`.
std::optional<ColumnIndex> read_column_index(const ChunkSource& source, const ColumnChunk& chunk,
                                             Buffer<char>& bytes);

}  // namespace pq
