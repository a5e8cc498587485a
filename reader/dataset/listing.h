#pragma once

#include <functional>
#include <string>
#include <vector>

#include "reader/dataset/path_resolver.h"

namespace pq {

struct ListedFile {
  FileEntry entry;
  std::string folders;  ///< Those between the given folder and the file, joined by `/`.

  bool operator==(const ListedFile&) const = default;
};

/// Whether a file is known to be Parquet, which saves opening it to see.
using KnownFileTest = std::function<bool(const FileEntry&)>;

/// The Parquet files that the paths refer to, each once, in byte order of path.
/// Throws if a path yields none.
std::vector<ListedFile> list_files(std::vector<PathResolver>& paths, const Context& context,
                                   const KnownFileTest& is_known);

}  // namespace pq
