// The syntax of paths. Besides `url.h` and S3's keys, nothing else in the reader looks for a `/`.
// On Windows too it is the only separator: a path from outside goes through `from_native` first.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pq {

#ifdef _WIN32
constexpr bool on_windows = true;
#else
constexpr bool on_windows = false;
#endif

/// `path` as the reader spells it, which differs only for a local one on Windows.
std::string from_native(std::string_view path);

/// The start of a local `path` that `..` cannot leave: `/`, or on Windows also `C:/` or
/// `//server/share/`. Empty if it is relative.
std::string_view root_of(std::string_view path);

/// `//server/share/` in lower case, if `location` names a share of another computer as Windows
/// does. Otherwise empty. Merely looking there logs in to that computer.
std::string share_of(std::string_view location);

/// What Windows takes `location` to mean: from a drive or a share, and without `.` or `..`.
std::string full_windows_path(std::string_view location);

/// A URL is absolute too.
bool is_absolute(std::string_view path);

/// `name` below `folder`, or just `name` if it is absolute or `folder` is empty.
std::string join_path(std::string_view folder, std::string_view name);

/// The start of `path` that names the folder above, with its final `/`. Empty for a bare name.
std::string_view parent_of(std::string_view path);
/// What `parent_of` leaves.
std::string_view last_name_of(std::string_view path);

/// `path` as it must be spelt for a link at its end not to be followed.
std::string without_final_separator(std::string_view path);
/// `parent_of`, spelt so.
inline std::string folder_above(std::string_view path) {
  return without_final_separator(parent_of(path));
}

/// The names in `path`, outermost first, without the empty ones and `.`.
std::vector<std::string> split_levels(std::string_view path);

/// Whether `path` is `folder` or lies below it. Both must be free of links, `.` and `..`.
bool is_inside(std::string_view path, std::string_view folder);

/// The way from one such folder to another, with `..` for each step up. Empty if they are the same.
std::string relative_path(std::string_view from, std::string_view to);

/// A user's `path` as the reader spells it, with a leading `~/` replaced by the home folder, or a
/// `file://` URL by its path.
std::string expand_home(const std::string& path);

}  // namespace pq
