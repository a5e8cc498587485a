#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "unit_tests/support.h"

namespace pq::test {
namespace {

std::vector<std::string> folders_in_build_order() {
  constexpr std::string_view prefix = "  '";
  std::vector<std::string> folders;
  std::ifstream file(source_path("reader/meson.build"));
  std::string line;
  while (std::getline(file, line) && line != "layers = [") continue;
  while (std::getline(file, line) && line.starts_with(prefix)) {
    folders.push_back(line.substr(prefix.size(), line.rfind('\'') - prefix.size()));
  }
  return folders;
}

}  // namespace

TEST_CASE("a folder of the reader includes only those before it, and never SQLite") {
  const std::vector<std::string> layers = folders_in_build_order();
  const auto rank = [&](std::string_view folder) {
    return std::find(layers.begin(), layers.end(), folder) - layers.begin();
  };
  constexpr std::string_view prefix = "#include \"reader/";
  int includes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("reader"))) {
    const std::string extension = entry.path().extension().string();
    if (extension != ".h" && extension != ".cpp") continue;
    const std::string folder =
        entry.path().lexically_relative(source_path("reader")).begin()->string();
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      if (!line.starts_with("#include")) continue;
      INFO(entry.path().string(), ": ", line);
      ++includes;
      CHECK_FALSE((mentions(line, "sqlite3") || mentions(line, "\"ext/")));
      CHECK_FALSE((folder != "io" && (mentions(line, "<sys/") || mentions(line, "<unistd.h>"))));
      if (!line.starts_with(prefix)) continue;
      CHECK(rank(folder) < std::ssize(layers));
      CHECK(rank(line.substr(prefix.size(), line.find('/', prefix.size()) - prefix.size())) <=
            rank(folder));
    }
  }
  CHECK(includes > 100);
}

}  // namespace pq::test
