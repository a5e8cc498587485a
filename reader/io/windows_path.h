// The syntax of Windows' paths. It calls no system, so every platform can test it.
#pragma once

#include <string>
#include <string_view>

namespace pq::windows {

/// The reader's spelling of `path`: `/` for `\`, a drive's letter in upper case, a `/` after the
/// name of a share, and no `\\?\` before a drive or a share.
std::string with_slashes(std::string_view path);

/// The path that the text after `file://` names: `/C:/a` or `C:/a`, or `server/share/a`.
std::string path_of_file_url(std::string_view rest);

/// The start of `path` that `..` cannot leave: `C:/`, `//server/share/`, or `/` for the current
/// drive. Empty if there is none. Here and below, `path` is spelt by `with_slashes`.
std::string_view root_of(std::string_view path);

/// `path` without `.`, `..` and doubled separators. Windows removes them before it follows a link.
std::string without_dots(std::string_view path);

/// Whether absolute `path` names something other than a file, such as `//./COM1` or a pipe.
bool is_device(std::string_view path);

/// Whether a file could be at absolute `path`. A `:` in a name would select a stream of a file.
bool can_exist(std::string_view path);

/// Whether other programs could open a file of this name. They take `NUL` and `con.txt` for
/// devices, and drop a final dot or space.
bool is_ordinary_name(std::string_view name);

}  // namespace pq::windows
