#include "reader/dataset/path_resolver.h"

#include "reader/base/error.h"
#include "reader/dataset/glob.h"

namespace pq {
namespace {

std::vector<std::string> split_levels(std::string_view path) {
  std::vector<std::string> levels;
  while (!path.empty()) {
    const std::string_view level = path.substr(0, path.find('/'));
    if (!level.empty() && level != ".") levels.emplace_back(level);
    path.remove_prefix(std::min(path.size(), level.size() + 1));
  }
  return levels;
}

}  // namespace

PathResolver::PathResolver(std::string path, std::string fallback_folder)
    : path_(std::move(path)), fallback_folder_(std::move(fallback_folder)) {
  if (path_.empty()) fail(ErrorKind::usage, "no such file: the path is empty");
  if (path_.find('\0') != std::string::npos) fail(ErrorKind::usage, quote(path_), ": no such file");
}

std::optional<ResolvedPath> PathResolver::resolve_under(const Root& root,
                                                        const Confinement& confinement,
                                                        bool& was_refused) const {
  const std::string path = expand_home(path_);
  // First the whole path, because one that exists is never a glob. Then ever shorter starts of it,
  // down to the folder above the first wildcard.
  const size_t first_wildcard = path.find_first_of("*?[");
  for (size_t end = path.size();;) {
    const std::string start = path.substr(0, end);
    const std::string location = join_path(root.location, start);
    if (!confinement.allows(location)) {
      was_refused = true;
    } else if (const PathInfo info = inspect_path(location);
               info.type == PathType::folder ||
               (end == path.size() && info.type == PathType::file)) {
      return ResolvedPath{{join_path(root.shown, start), location, info.stamp},
                          info.type,
                          split_levels(std::string_view(path).substr(end))};
    } else if (end == path.size() && info.type == PathType::special) {
      fail(ErrorKind::io, quote(path_), ": not a regular file; pipes and devices cannot be read");
    }
    if (first_wildcard == std::string::npos || end <= first_wildcard) return std::nullopt;
    const size_t slash = end >= 2 ? path.rfind('/', end - 2) : std::string::npos;
    end = slash == std::string::npos ? 0 : slash + 1;
  }
}

std::vector<ResolvedPath> PathResolver::resolve(const Confinement& confinement) const {
  std::vector<Root> roots = {root_ ? *root_ : Root{current_folder(), ""}};
  if (!root_ && !fallback_folder_.empty() && !expand_home(path_).starts_with('/')) {
    roots.push_back({fallback_folder_, fallback_folder_});
  }
  std::vector<ResolvedPath> found;
  bool was_refused = false;
  for (const Root& root : roots) {
    std::optional<ResolvedPath> resolved = resolve_under(root, confinement, was_refused);
    if (!resolved) continue;
    found.push_back(*std::move(resolved));
    if (found.back().type == PathType::file) break;
  }
  if (!found.empty()) return found;
  if (was_refused) Confinement::refuse(path_);
  if (has_wildcard(path_)) fail(ErrorKind::io, quote(path_), ": no files match");
  if (path_.find("://") != std::string::npos) {
    fail(ErrorKind::io, quote(path_), ": no such file; only local files can be read");
  }
  fail(ErrorKind::io, quote(path_), ": no such file or folder");
}

FileEntry PathResolver::resolve_file(const Confinement& confinement) {
  for (const ResolvedPath& resolved : resolve(confinement)) {
    if (resolved.type != PathType::file) continue;
    settle(resolved);
    return resolved.base;
  }
  fail(ErrorKind::io, quote(path_), ": no such file; a folder or a glob cannot be used here");
}

void PathResolver::settle(const ResolvedPath& served) {
  if (root_) return;
  const bool used_fallback = !fallback_folder_.empty() && served.base.path.starts_with('/');
  root_ = used_fallback ? Root{fallback_folder_, fallback_folder_} : Root{current_folder(), ""};
}

}  // namespace pq
