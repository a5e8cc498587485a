#pragma once

#include <doctest/doctest.h>

#include <random>
#include <string>
#include <string_view>

#include "reader/base/buffer.h"
#include "reader/base/error.h"

namespace pq::test {

using Random = std::mt19937_64;

inline std::string source_path(std::string_view relative) {
  return concat(SOURCE_ROOT, "/", relative);
}
inline std::string fixture(std::string_view name) {
  return source_path(concat("sql_tests/fixtures/", name));
}

inline Buffer<char> padded(std::string_view bytes) {
  Buffer<char> buffer;
  buffer.append(bytes.data(), bytes.size());
  return buffer;
}

/// The message of the exception that `work` throws; empty if it throws none.
template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace pq::test
