#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace pq {

using UuidBytes = std::array<char, 16>;

/// Lower case with hyphens, from 16 bytes.
void append_uuid(std::string_view bytes, std::string& out);

/// The same text, in place of what `scratch` held.
std::string_view uuid_text(std::string_view bytes, std::string& scratch);

/// From 32 hexadecimal digits in either case, with all four hyphens or none, perhaps in braces.
std::optional<UuidBytes> parse_uuid(std::string_view text);

}  // namespace pq
