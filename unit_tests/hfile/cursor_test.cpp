#include "reader/hfile/cursor.h"

#include "reader/dataset/path_resolver.h"
#include "unit_tests/support.h"

namespace pq::test {
namespace {

// The fixtures hold the even keys from k0000 to k0398.
std::string key(uint64_t number) { return "k" + std::to_string(10000 + number).substr(1); }

void check_seek(hfile::Cursor& cursor, uint64_t number) {
  using enum hfile::SeekResult;
  INFO(key(number));
  const hfile::SeekResult result = cursor.seek(key(number));
  REQUIRE(result == (number > 398 ? past_last : number % 2 == 0 ? found : in_range));
  REQUIRE(cursor.has_entry() == (result != past_last));
  if (result == past_last) return;
  REQUIRE(cursor.value() == concat("v", number / 2 * 2, number == 101 ? ".19" : ".0"));
}

}  // namespace

TEST_CASE("seeks land rightly in any order, and ascending ones read each block once") {
  for (const char* name : {"deep.hfile", "flat.hfile"}) {
    ScanStats stats;
    const FileEntry entry = PathResolver(fixture(name), usual_bases()).resolve_file(Context());
    hfile::HFile uncached(entry, 0, stats);
    hfile::Cursor cursor(uncached);
    for (cursor.first(); cursor.has_entry();) cursor.next();
    const uint64_t blocks = stats.pages_read.value();

    Random random(1);
    for (int i = 0; i < 2000; ++i) check_seek(cursor, random() % 402);
    CHECK(cursor.seek("a") == hfile::SeekResult::before_first);
    CHECK(cursor.key() == "k0000");

    stats.reset();
    hfile::HFile cached(entry, 8192, stats);
    hfile::Cursor ascending(cached);
    for (uint64_t number = 0; number < 402; ++number) check_seek(ascending, number);
    // One block holds only later copies of a repeated key.
    CHECK(stats.pages_read.value() == blocks - 1);
  }
}

}  // namespace pq::test
