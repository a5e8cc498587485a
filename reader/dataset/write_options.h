#pragma once

#include <string>
#include <vector>

#include "reader/codec/compressor.h"

namespace pq {

/// How files are written. docs/writing.md explains each.
struct WriteOptions {
  static constexpr uint64_t usual_row_group_rows = 131072;

  Compression compression = {};
  uint64_t row_group_rows = usual_row_group_rows;
  std::vector<std::string> partition_by = {};
  std::vector<std::string> bloom = {};
};

}  // namespace pq
