#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "reader/compute/program.h"

namespace pq {

/// The pattern of an `Op::like` or `Op::glob`. Like SQLite, it reads text only as far as a NUL.
class Wildcards {
 public:
  explicit Wildcards(const Node& node);

  bool match(std::string_view text) const;

 private:
  size_t next_candidate(std::string_view text, size_t at, uint32_t wanted) const;

  bool ignores_case_;
  std::vector<uint32_t> items_;  // Characters, and values that no character has for wildcards.
};

}  // namespace pq
