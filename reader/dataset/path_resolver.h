#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reader/io/confinement.h"
#include "reader/io/file.h"
#include "reader/io/system.h"

namespace pq {

/// A path that a user gave, split into the part that exists and a pattern for what lies below.
struct ResolvedPath {
  FileEntry base;
  PathType type = PathType::missing;  ///< A file or a folder.
  std::vector<std::string> pattern;   ///< One for each level; empty unless the path is a glob.
};

/// Finds what one path refers to, statement after statement.
///
/// A relative path is tried against the current folder, then against `fallback_folder`. Whichever
/// served is kept, so that changing the current folder does not change a table.
class PathResolver {
 public:
  PathResolver(std::string path, std::string fallback_folder);

  const std::string& path() const { return path_; }

  /// The places that the path may mean, in the order to try them; at least one. Throws if it is
  /// missing, is a pipe or a device, or lies outside `confinement`.
  std::vector<ResolvedPath> resolve(const Confinement& confinement) const;

  /// As `resolve`, for a path that must be a single file.
  FileEntry resolve_file(const Confinement& confinement);

  /// Keeps to the folder that `served` came from.
  void settle(const ResolvedPath& served);

 private:
  struct Root {
    std::string location;
    std::string shown;
  };

  std::optional<ResolvedPath> resolve_under(const Root& root, const Confinement& confinement,
                                            bool& was_refused) const;

  std::string path_;
  std::string fallback_folder_;
  std::optional<Root> root_;
};

}  // namespace pq
