#include <sqlite3.h>

#include <map>

#include "reader/aggregate/exact_sum.h"
#include "reader/aggregate/word_ids.h"
#include "reader/compute/wildcards.h"
#include "unit_tests/support.h"

namespace pq::test {

TEST_CASE("words keep their ids as the map changes between an array and a hash table") {
  Random random(1);
  for (const uint64_t start : {uint64_t{0}, uint64_t{INT64_MAX} - 100, UINT64_MAX - 100}) {
    WordIds map;
    Buffer<int64_t> by_id;
    std::map<int64_t, uint32_t> wanted;
    for (const uint64_t span : {10U, 1000U, 200'000U, 200'000U, 200'000U, UINT32_MAX, 50U}) {
      std::vector<int64_t> words(20'000);
      for (int64_t& word : words) word = static_cast<int64_t>(start + random() % span - span / 3);
      std::vector<uint32_t> known;
      std::vector<uint32_t> added;
      known.reserve(words.size());
      added.reserve(words.size());
      for (const int64_t word : words)
        known.push_back(wanted.contains(word) ? wanted[word] : no_id);
      for (const int64_t word : words) {
        added.push_back(wanted.emplace(word, static_cast<uint32_t>(wanted.size())).first->second);
      }
      std::vector<uint32_t> ids(words.size());
      map.find_all(words, ids.data());
      CHECK(ids == known);
      map.add_all(words, ids.data(), by_id);
      CHECK(ids == added);
    }
  }
}

TEST_CASE("a sum is rounded once") {
  const auto total = [](std::initializer_list<Value> terms, int64_t times) {
    ExactSum sum;
    for (const Value& term : terms) sum.add(term, times);
    std::string bytes;
    sum.encode(bytes);
    ExactSum decoded;
    decoded.add_encoded(bytes);
    return decoded.result(AggregateFunction::total).as_real();
  };
  CHECK(total({Value::real(1e100), Value::real(1), Value::real(-1e100)}, 3) == 3);
  CHECK(total({Value::real(0x1p53), Value::real(1)}, 1) == 0x1p53);
  CHECK(total({Value::real(0x1p53), Value::real(1), Value::real(1e-200)}, 1) == 0x1p53 + 2);
  CHECK(total({Value::integer(INT64_MAX), Value::real(-0x1p63)}, 1'000'000) == -1'000'000);
}

TEST_CASE("patterns match as SQLite's do, also in bad UTF-8") {
  Random random(1);
  const auto some = [&](std::string_view bytes) {
    std::string text(random() % 7, ' ');
    for (char& c : text) c = bytes[random() % bytes.size()];
    return text;
  };
  int matches = 0;
  for (int round = 0; round < 50'000; ++round) {
    const std::string text = some("aAb%!\xC3\xA9\xFF");
    const bool is_like = round % 2 == 0;
    const std::string pattern = some(is_like ? "aB%%_!\xC3\xA9" : "aA**?\xC3\xA9");
    Node node = {is_like ? Op::like : Op::glob, {}, {OwnedValue(Value::text(pattern))}};
    if (is_like) node.constants.emplace_back(Value::text("!"));
    const bool wanted = (is_like ? sqlite3_strlike(pattern.c_str(), text.c_str(), '!')
                                 : sqlite3_strglob(pattern.c_str(), text.c_str())) == 0;
    if (Wildcards(node).match(text) != wanted) FAIL(pattern, " on ", text);
    matches += wanted ? 1 : 0;
  }
  CHECK(matches > 2000);
}

}  // namespace pq::test
