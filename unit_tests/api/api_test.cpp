#include "reader/api/sqlite_parquet.h"
#include "unit_tests/support.h"

namespace pq::test {

namespace api = sqlite_parquet;

TEST_CASE("the public reader gives the rows of chosen row groups") {
  const api::Reader reader(fixture("pruning.parquet"));
  CHECK(reader.row_count() == 4000);
  CHECK(reader.row_group_count() == 4);
  CHECK(reader.columns()[1].type == "DATE TEXT");
  api::RowCursor rows = reader.rows({{3, 99}, {1, 2}});
  CHECK_THROWS_AS(rows.get(0), api::Error);
  for (const int64_t first : {1000, 3000}) {
    for (int64_t id = first; id < first + 1000; ++id) {
      REQUIRE(rows.next());
      REQUIRE(std::get<int64_t>(rows.get(0)) == id);
      REQUIRE(std::get<std::string_view>(rows.get("NAME")) == concat("n", id));
      REQUIRE(std::holds_alternative<api::Null>(rows.values()[5]) == (id < 3000));
      REQUIRE(std::cmp_equal(rows.row_number(), id + 1));
    }
  }
  CHECK_THROWS_AS(rows.get("absent"), api::Error);
  CHECK_THROWS_AS(rows.get(9), api::Error);
  CHECK_FALSE(rows.next());
  CHECK_FALSE(rows.next());
  CHECK_THROWS_AS(reader.rows({{2, 1}}), api::Error);
  CHECK_THROWS_AS(api::Reader(fixture("flat.hfile")), api::Error);
}

TEST_CASE("the public HFile cursor") {
  api::HFileCursor cursor(fixture("deep.hfile"));
  CHECK(cursor.entry_count() == 219);
  CHECK(cursor.file_info("origin") == "fixture");
  CHECK(cursor.meta_block("bloomFilter") == "\x01\x02");
  CHECK_FALSE(cursor.meta_block("absent"));
  CHECK_FALSE(cursor.is_positioned());
  CHECK(cursor.seek("k0003") == api::SeekResult::in_range);
  CHECK(cursor.next());
  CHECK(cursor.key() == "k0004");
  CHECK(cursor.value().size() == 4);
  CHECK(cursor.seek("z") == api::SeekResult::past_last);
  CHECK(cursor.is_positioned());
  CHECK_FALSE(cursor.next());
  CHECK_THROWS_AS(cursor.key(), api::Error);
  CHECK(cursor.rewind());
  CHECK(cursor.key() == "k0000");

  api::HFileCursor empty(fixture("empty.hfile"));
  CHECK_FALSE(empty.rewind());
  CHECK(empty.seek("a") == api::SeekResult::past_last);
}

}  // namespace pq::test
