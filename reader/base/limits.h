#pragma once

#include <cstddef>

namespace pq {

inline constexpr size_t kib = 1024;
inline constexpr size_t mib = 1024 * kib;

inline constexpr size_t max_footer_bytes = 256 * mib;
inline constexpr size_t max_page_bytes = 1024 * mib;
inline constexpr int max_nesting = 100;

/// SQLite's default limit on the length of a value.
inline constexpr size_t max_value_bytes = 1'000'000'000;

}  // namespace pq
