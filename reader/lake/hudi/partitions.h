#pragma once

#include <set>
#include <string>
#include <vector>

#include "reader/lake/hudi/commit_metadata.h"
#include "reader/lake/table_folder.h"

namespace pq::hudi {

struct Partition {
  std::string path;  ///< Below the table's folder; empty for that itself.
  std::vector<FileName> files;
};

/// The folders that Hudi marked as partitions, and those of `known` that exist.
/// The folders of each level are listed in parallel.
std::vector<Partition> list_partitions(const TableFolder& folder,
                                       const std::set<std::string>& known);

}  // namespace pq::hudi
