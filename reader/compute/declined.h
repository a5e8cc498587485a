#pragma once

#include <exception>
#include <string>
#include <utility>

namespace pq {

/// Says that the reader cannot be sure of giving SQLite's own answer. It is no error: whoever
/// catches it has SQLite run the query.
class Declined : public std::exception {
 public:
  explicit Declined(std::string reason) : reason_(std::move(reason)) {}

  const char* what() const noexcept override { return reason_.c_str(); }

 private:
  std::string reason_;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void decline(const char* reason) {
  throw Declined(reason);
}

}  // namespace pq
