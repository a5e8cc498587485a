#include "ext/tables/options.h"

#include "reader/base/limits.h"
#include "unit_tests/support.h"

namespace pq::test {
namespace {

TableOptions parse(const std::vector<std::string_view>& arguments) {
  return ext::parse_table_options(arguments);
}

}  // namespace

// Users' databases store these spellings, so none may ever stop parsing.
TEST_CASE("every spelling of paths and options") {
  const TableOptions options =
      parse({"'it''s=a,b'", "\"x\"", "lake/k=1", "FileName = 'y'", "Row_Groups = '8:, 0:4,3:5, 6'",
             R"(columns='a b, "c,""d"')", "timestamps=MS", "decimals='text'", "binary = \"text\"",
             "structs=columns", "hive=false", "statistics=OFF", "threads='3'", "memory=1.5GB"});
  CHECK(options.paths == std::vector<std::string>{"it's=a,b", "x", "lake/k=1", "y"});
  CHECK(options.row_groups == Ranges::merged({{0, 5}, {6, 7}, {8, UINT64_MAX}}));
  CHECK(options.columns == std::vector<std::string>{"a b", "c,\"d"});
  CHECK(options.mapping == MappingOptions{.timestamp_unit = TimeUnit::millis,
                                          .decimals_as_text = true,
                                          .binary_as_text = true});
  CHECK((options.structs_as_columns && options.hive == Hive::none && !options.use_statistics));
  CHECK(options.threads == 3);
  CHECK(options.memory == 1536 * mib);
}

TEST_CASE("a bad interval is quoted") {
  for (const char* interval : {"-1:2", "2:2", "3:1", "a:", "1:2:3", ""}) {
    CHECK(mentions(error_of([&] { parse({"x", concat("row_groups='0:1,", interval, "'")}); }),
                   quote(interval)));
  }
}

}  // namespace pq::test
