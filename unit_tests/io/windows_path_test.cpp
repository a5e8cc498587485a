#include "reader/io/windows_path.h"

#include <array>

#include "unit_tests/support.h"

namespace pq::test {

using Spellings = std::initializer_list<std::array<std::string, 2>>;

TEST_CASE("a Windows path has one spelling") {
  for (const auto& [given, spelt] : Spellings{{R"(c:\a\b)", "C:/a/b"},
                                              {R"(a\b/)", "a/b/"},
                                              {R"(\\host\share)", "//host/share/"},
                                              {R"(\\?\C:\a)", "C:/a"},
                                              {R"(\\.\c:)", "C:/"},
                                              {R"(\\?\unc\host\share\a)", "//host/share/a"},
                                              {R"(\\?\UNC\?\UNC\host\share)", "//host/share/"},
                                              {R"(\\.\pipe\a)", "//./pipe/a"}}) {
    CHECK(windows::with_slashes(given) == spelt);
    CHECK(windows::with_slashes(spelt) == spelt);
  }
}

TEST_CASE("a file's URL may name a drive or a share") {
  for (const auto& [rest, path] : Spellings{{"/c:/a", "C:/a"},
                                            {R"(C:\a)", "C:/a"},
                                            {"/a", "/a"},
                                            {"host/share/a", "//host/share/a"},
                                            {"//host/share/a", "//host/share/a"}}) {
    CHECK(windows::path_of_file_url(rest) == path);
  }
}

TEST_CASE("on Windows, .. never leaves a drive or a share") {
  for (const auto& [given, plain] : Spellings{{"C:/a/./b//../c/", "C:/a/c"},
                                              {"C:/a/../../b", "C:/b"},
                                              {"C:/..", "C:/"},
                                              {"/a/../..", "/"},
                                              {"//host/share/a/../../b", "//host/share/b"},
                                              {"C:/a/.../.. /b", "C:/a/.../.. /b"}}) {
    CHECK(windows::without_dots(given) == plain);
  }
}

TEST_CASE("devices and streams are not files on Windows") {
  for (const char* path : {"//./COM1/", "//?/GLOBALROOT/Device/Null", "//host/PIPE/a"})
    CHECK(windows::is_device(path));
  for (const char* path : {"C:/pipe/a", "//host/pipes/a"}) CHECK_FALSE(windows::is_device(path));
  for (const char* path : {"C:/a:b", "C:/a::$DATA", "C:/a/C:b", "//host/share/*"})
    CHECK_FALSE(windows::can_exist(path));
  CHECK(windows::can_exist("C:/a [1]/\xC3\xA9"));
  for (const char* name : {"nul", "Con .txt", "LPT1.parquet", "a.", "a ", "a|b"})
    CHECK_FALSE(windows::is_ordinary_name(name));
  for (const char* name : {"null", "k=CON", "COM10", ".a"}) CHECK(windows::is_ordinary_name(name));
}

}  // namespace pq::test
