#include "reader/io/path.h"

#include <algorithm>

#include "reader/base/error.h"
#include "reader/base/text.h"
#include "reader/io/system.h"
#include "reader/io/url.h"
#include "reader/io/windows_path.h"

namespace pq {

std::string from_native(std::string_view path) {
  return on_windows && !is_url(path) ? windows::with_slashes(path) : std::string(path);
}

std::string_view root_of(std::string_view path) {
  return on_windows ? windows::root_of(path) : path.substr(0, path.starts_with('/') ? 1 : 0);
}

std::string share_of(std::string_view location) {
  if (!on_windows) return "";
  const std::string path = windows::with_slashes(location);
  const std::string_view root = windows::root_of(path);
  return root.starts_with("//") && !windows::is_device(path) ? ascii_lower(root) : "";
}

std::string full_windows_path(std::string_view location) {
  std::string path = windows::with_slashes(location);
  const std::string_view root = windows::root_of(path);
  if (root.empty()) {
    path = concat(current_folder(), "/", path);
  } else if (root == "/") {
    path = concat(windows::root_of(current_folder()), path);
  }
  return windows::without_dots(path);
}

bool is_absolute(std::string_view path) { return !root_of(path).empty() || is_url(path); }

std::string join_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || is_absolute(name)) return std::string(name);
  std::string joined;
  joined.reserve(folder.size() + 1 + name.size());
  return joined.append(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

std::string_view parent_of(std::string_view path) {
  const size_t last_letter = path.find_last_not_of('/');
  if (last_letter == std::string_view::npos || last_letter < root_of(path).size()) return path;
  const size_t slash = path.rfind('/', last_letter);
  return path.substr(0, slash == std::string_view::npos ? 0 : slash + 1);
}

std::string_view last_name_of(std::string_view path) { return path.substr(parent_of(path).size()); }

std::string without_final_separator(std::string_view path) {
  const size_t root_length = root_of(path).size();
  while (path.size() > root_length && path.ends_with('/')) path.remove_suffix(1);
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
  std::string spelt = from_native(without_file_scheme(path));
  if (spelt != "~" && !spelt.starts_with("~/")) return spelt;
  const auto home = home_folder();
  return home ? from_native(concat(*home, spelt.substr(1))) : spelt;
}

}  // namespace pq
