#include "reader/access/order/row_sort.h"

#include <array>
#include <cmath>
#include <numeric>

#include "unit_tests/support.h"

namespace pq::test {

TEST_CASE("rows sort as a stable sort by comparison would sort them") {
  Random random(1);
  constexpr size_t column_count = 5;
  for (const size_t rows : {1U, 50U, 5000U}) {
    Batch batch;
    batch.rows = rows;
    for (size_t row = 0; row < rows; ++row) {
      const std::string text = std::string(random() % 20, 'a') + std::string(random() % 2, '\0');
      const std::array values = {
          Value::integer(static_cast<int64_t>(random() % 3)),
          Value::integer(static_cast<int64_t>(random())),
          Value::real(std::array{-0.0, 0.0, 0.1, -HUGE_VAL, 1e300}[random() % 5]),
          Value::text(text)};
      for (size_t column = 0; column < column_count; ++column) {
        batch.column(column).append(random() % 8 == 0 ? Value()
                                                      : values[column < 4 ? column : random() % 4]);
      }
    }
    RowStore store({0, 1, 2, 3, 4});
    store.append(batch);
    for (int round = 0; round < 30; ++round) {
      std::vector<SortKey> keys(1 + random() % 3);
      for (SortKey& key : keys) key = {random() % column_count, random() % 2 == 0};
      std::vector<uint32_t> expected(rows);
      std::iota(expected.begin(), expected.end(), 0);
      std::sort(expected.begin(), expected.end(), [&](uint32_t a, uint32_t b) {
        for (const SortKey& key : keys) {
          const int order =
              compare(batch.columns[key.column].at(a), batch.columns[key.column].at(b));
          if (order != 0) return (order < 0) != key.descending;
        }
        return a < b;
      });
      const Buffer<uint32_t> order = sort_rows(store, keys, {});
      REQUIRE(std::equal(expected.begin(), expected.end(), order.begin(), order.end()));
    }
  }
}

}  // namespace pq::test
