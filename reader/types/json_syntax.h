#pragma once

#include <string_view>

namespace pq {

/// Whether `text` is one JSON value in UTF-8, as RFC 8259 defines it.
bool is_json(std::string_view text);

}  // namespace pq
