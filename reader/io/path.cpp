#include "reader/io/path.h"

#include <algorithm>

#include "reader/base/error.h"
#include "reader/io/system.h"
#include "reader/io/url.h"

namespace pq {

bool is_absolute(std::string_view path) { return path.starts_with('/') || is_url(path); }

std::string join_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || is_absolute(name)) return std::string(name);
  std::string joined;
  joined.reserve(folder.size() + 1 + name.size());
  return joined.append(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

std::string_view parent_of(std::string_view path) {
  const size_t last_letter = path.find_last_not_of('/');
  if (last_letter == std::string_view::npos) return path;
  const size_t slash = path.rfind('/', last_letter);
  return path.substr(0, slash == std::string_view::npos ? 0 : slash + 1);
}

std::string_view last_name_of(std::string_view path) { return path.substr(parent_of(path).size()); }

std::string without_final_separator(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return std::string(path);
}

std::vector<std::string> split_levels(std::string_view path) {
  std::vector<std::string> levels;
  while (!path.empty()) {
    const std::string_view level = path.substr(0, path.find('/'));
    if (!level.empty() && level != ".") levels.emplace_back(level);
    path.remove_prefix(std::min(path.size(), level.size() + 1));
  }
  return levels;
}

bool is_inside(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

std::string relative_path(std::string_view from, std::string_view to) {
  const std::vector<std::string> from_levels = split_levels(from);
  const std::vector<std::string> to_levels = split_levels(to);
  auto [up, down] =
      std::mismatch(from_levels.begin(), from_levels.end(), to_levels.begin(), to_levels.end());
  std::string way;
  for (; up != from_levels.end(); ++up) way = join_path(way, "..");
  for (; down != to_levels.end(); ++down) way = join_path(way, *down);
  return way;
}

std::string expand_home(const std::string& path) {
  if (path != "~" && !path.starts_with("~/")) return without_file_scheme(path);
  const auto home = home_folder();
  return home ? concat(*home, path.substr(1)) : path;
}

}  // namespace pq
