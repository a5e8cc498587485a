#pragma once

#include <cstdint>
#include <string_view>

#include "reader/base/text.h"

namespace pq {

/// The program that wrote a file, from the footer's `created_by`: `NAME version 1.2.3 (build X)`.
class Writer {
 public:
  explicit Writer(std::string_view created_by) : created_by_(created_by) {}

  /// Whether its name starts with `name`, as the names of its forks mostly do.
  bool is(std::string_view name) const { return created_by_.starts_with(name); }

  /// Whether it is `name`, and does not say that its major version is `major` or later.
  bool is_before(std::string_view name, int64_t major) const {
    if (!is(name)) return false;
    constexpr std::string_view label = " version ";
    const size_t at = created_by_.find(label);
    if (at == std::string_view::npos) return true;
    const std::string_view version = created_by_.substr(at + label.size());
    return parse_integer(version.substr(0, version.find_first_not_of("0123456789"))) < major;
  }

 private:
  std::string_view created_by_;
};

}  // namespace pq
