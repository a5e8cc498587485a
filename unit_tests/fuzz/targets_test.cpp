#include "unit_tests/fuzz/targets.h"

#include <fstream>
#include <map>
#include <sstream>

#include "unit_tests/support.h"

namespace pq::test {
namespace {

std::string contents(std::string_view name) {
  std::ostringstream bytes;
  bytes << std::ifstream(fixture(name), std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace

TEST_CASE("each fuzz target takes a valid input, and survives its mutations") {
  const std::map<std::string_view, std::string> valid = {
      {"footer", contents("types_v2.parquet")},
      {"page", std::string("\x08\x00\x01\x00\xFF\xFF\x01", 7) + std::string(300, 1)},
      {"nested", contents("nested.parquet")},
      {"variant", std::string("\x05\x01\x01\x00\x01k\x02\x01\x00\x00\x02\x0C\x07", 13)},
      {"options", "'a*[b-c]'\nrow_groups='1:2'\ncolumns='\"a\",b'\nmemory=1MB"},
      {"select",
       "SELECT date(ts) d, sum(k * 2.5) FILTER (WHERE s NOT LIKE 'k%'), rank() OVER (ORDER BY 1) "
       "FROM t LEFT JOIN z ON id = i WHERE r BETWEEN 0 AND 9 GROUP BY d ORDER BY 2 LIMIT 3"},
      {"hfile", contents("deep.hfile")},
      {"sql", contents("duckdb_variant.parquet")},
      {"avro", contents("seeds/avro")},
      {"deletion_vector", contents("seeds/deletion_vector")},
      {"delta_commit", contents("seeds/delta_commit")},
      {"iceberg_metadata", contents("seeds/iceberg_metadata")},
      {"hudi_commit", contents("seeds/hudi_commit")}};
  Random random(1);
  for (const fuzz::Target& target : fuzz::targets()) {
    INFO(target.name);
    CHECK(fuzz::run(target, valid.at(target.name)));
    for (int round = 0; round < 300; ++round) {
      std::string input = valid.at(target.name);
      input[random() % input.size()] = static_cast<char>(random());
      CHECK_NOTHROW(fuzz::run(target, input));
    }
  }
}

}  // namespace pq::test
