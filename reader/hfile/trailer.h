#pragma once

#include <cstdint>
#include <string>

#include "reader/codec/codec.h"
#include "reader/io/file.h"

namespace pq::hfile {

/// The last 4096 bytes of an HFile: a magic, a protobuf message, padding, and the version.
struct Trailer {
  static constexpr uint64_t size = 4096;

  /// Throws for another version, another codec, or encryption.
  static Trailer read(const File& file);

  uint64_t major_version = 0;
  uint64_t minor_version = 0;
  uint64_t file_info_offset = 0;
  uint64_t load_on_open_offset = 0;
  uint64_t uncompressed_index_bytes = 0;
  uint64_t total_uncompressed_bytes = 0;
  uint64_t data_index_count = 0;
  uint64_t meta_index_count = 0;
  uint64_t entry_count = 0;
  uint64_t index_levels = 1;
  uint64_t first_data_block_offset = 0;
  uint64_t last_data_block_offset = 0;
  std::string comparator;
  Codec codec = Codec::uncompressed;
};

}  // namespace pq::hfile
