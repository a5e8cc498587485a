#pragma once

#include <string_view>

namespace pq {

bool has_wildcard(std::string_view text);

/// Matches one name against `*`, `?` and `[...]`, which may hold ranges and start with `!` or `^`.
/// A `[` that is never closed stands for itself.
bool glob_matches(std::string_view pattern, std::string_view name);

}  // namespace pq
