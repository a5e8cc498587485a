#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "reader/base/buffer.h"
#include "reader/codec/codec.h"
#include "reader/io/file.h"

namespace pq::hfile {

namespace magic {
inline constexpr std::string_view data = "DATABLK*";
inline constexpr std::string_view meta = "METABLKc";
inline constexpr std::string_view root_index = "IDXROOT2";
inline constexpr std::string_view intermediate_index = "IDXINTE2";
inline constexpr std::string_view leaf_index = "IDXLEAF2";
inline constexpr std::string_view file_info = "FILEINF2";
}  // namespace magic

/// A block that has been checked and decompressed.
struct RawBlock {
  uint64_t offset = 0;
  uint64_t stored_bytes = 0;
  Buffer<char> body;
};

/// Reads the block at `offset`, which must have the `expected` magic. `size_hint`, if right,
/// saves a second read.
///
/// Header, big-endian: magic (8), bytes after the header (4), uncompressed bytes (4), previous
/// block (8), checksum type (1), bytes for each checksum (4), bytes before the checksums (4).
RawBlock read_block(const File& file, Codec codec, uint64_t offset, uint64_t size_hint,
                    std::string_view expected);

/// A parsed data or index block: entries in ascending order of key. Immutable.
struct Block {
  struct Entry {
    std::string_view key;
    std::string_view value;  ///< Of a data entry.

    uint64_t child_offset = 0;  ///< The rest are of an index entry.
    uint32_t child_bytes = 0;
    /// Whether earlier blocks are known to hold only smaller keys; otherwise a key that repeats
    /// may start in the block before.
    bool separates = false;
  };

  uint64_t offset = 0;
  Buffer<char> bytes;
  std::vector<Entry> entries;

  size_t allocated_bytes() const {
    return bytes.allocated_bytes() + entries.capacity() * sizeof(Entry);
  }
};

/// What follows each value in a data block.
struct CellLayout {
  bool has_tags = false;
  bool has_version = false;
};

Block parse_data_block(RawBlock raw, CellLayout layout);
Block parse_inner_index(RawBlock raw);

/// A meta index has names where a data index has keys.
enum class IndexOf : uint8_t { data, meta };
Block parse_root_index(RawBlock raw, uint64_t count, IndexOf target);

}  // namespace pq::hfile
