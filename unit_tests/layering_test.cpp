#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "unit_tests/support.h"

namespace pq::test {

TEST_CASE("a folder of the reader includes only those before it, and never SQLite") {
  constexpr std::array<std::string_view, 14> layers = {
      "base",   "io",     "codec", "format",  "encoding", "types", "column",
      "nested", "filter", "scan",  "dataset", "access",   "hfile", "api"};
  const auto rank = [&](std::string_view folder) {
    return std::find(layers.begin(), layers.end(), folder) - layers.begin();
  };
  constexpr std::string_view prefix = "#include \"reader/";
  int includes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("reader"))) {
    const std::string extension = entry.path().extension();
    if (extension != ".h" && extension != ".cpp") continue;
    const std::string folder = entry.path().parent_path().filename();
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
