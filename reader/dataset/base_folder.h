#pragma once

#include <string>
#include <vector>

#include "reader/io/system.h"

namespace pq {

/// A folder that relative paths start from.
struct BaseFolder {
  std::string location;
  std::string shown;  ///< What users see before such a path; empty for the current folder.

  bool operator==(const BaseFolder&) const = default;
};

/// For each path of a table, the folders to try it against, in order.
using PathBases = std::vector<std::vector<BaseFolder>>;

/// The current folder, and then the folder of a database unless that is empty.
inline std::vector<BaseFolder> usual_bases(const std::string& database_folder = "") {
  std::vector<BaseFolder> bases = {{.location = current_folder(), .shown = ""}};
  if (!database_folder.empty()) {
    bases.push_back({.location = database_folder, .shown = database_folder});
  }
  return bases;
}

}  // namespace pq
