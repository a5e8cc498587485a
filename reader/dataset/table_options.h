#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reader/base/ranges.h"
#include "reader/dataset/base_folder.h"
#include "reader/types/mapping.h"

namespace pq {

/// What a table is made of, and how it is read. docs/sql.md explains each.
struct TableOptions {
  std::vector<std::string> paths;
  PathBases bases;  ///< The current folder for each path that this leaves out.

  Ranges row_groups = Ranges::all();
  std::vector<std::string> columns;  ///< Empty for all.
  MappingOptions mapping;
  bool structs_as_columns = false;
  bool hive = true;
  bool use_statistics = true;
  std::optional<size_t> threads;
  std::optional<size_t> memory;
};

}  // namespace pq
