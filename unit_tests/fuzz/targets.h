#pragma once

#include <span>
#include <string_view>

namespace pq::fuzz {

/// Takes any bytes. It may throw `Error` or `std::bad_alloc`, and must do nothing worse.
struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};

std::span<const Target> targets();

/// Parses the input as a view's SELECT, and runs it on a fixture.
void view_select(std::string_view input);

/// Returns whether the target took the input without an error.
bool run(const Target& target, std::string_view input);

}  // namespace pq::fuzz
