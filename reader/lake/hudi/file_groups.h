#pragma once

#include <string>
#include <vector>

#include "reader/lake/hudi/properties.h"
#include "reader/lake/hudi/timeline.h"

namespace pq::hudi {

struct BaseFile {
  std::string partition;
  std::string name;
};

/// The newest base file of each file group at the commit `as_of`, in order of partition and group.
/// Throws if one is missing, or has changes in log files. The timeline must have been read first,
/// so that the folders, which this lists, hold all that it committed.
std::vector<BaseFile> find_base_files(const TableFolder& folder, const Properties& properties,
                                      const Timeline& timeline, const std::string& as_of);

}  // namespace pq::hudi
