// `distance(a, b)` of two blobs of float32, for the benchmark's search among embeddings. It takes
// the blobs that sqlite-vec does, and is vectorised, so that it hides little of a scan's own time.

#include <sqlite3ext.h>

#include <array>
#include <cstring>
#include <numeric>

SQLITE_EXTENSION_INIT1

namespace {

using Lanes = std::array<float, 16>;

void distance(sqlite3_context* context, int /*argc*/, sqlite3_value** argv) {
  const auto* a = static_cast<const char*>(sqlite3_value_blob(argv[0]));
  const auto* b = static_cast<const char*>(sqlite3_value_blob(argv[1]));
  const auto size = static_cast<size_t>(sqlite3_value_bytes(argv[0]));
  if (sqlite3_value_bytes(argv[0]) != sqlite3_value_bytes(argv[1]) || size % sizeof(Lanes) != 0) {
    return sqlite3_result_error(context, "distance needs equally many floats, in sixteens", -1);
  }
  Lanes sums{};
  for (size_t offset = 0; offset < size; offset += sizeof(Lanes)) {
    Lanes x;
    Lanes y;
    std::memcpy(x.data(), a + offset, sizeof x);
    std::memcpy(y.data(), b + offset, sizeof y);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += (x[i] - y[i]) * (x[i] - y[i]);
  }
  sqlite3_result_double(context, std::accumulate(sums.begin(), sums.end(), 0.0));
}

}  // namespace

extern "C" int sqlite3_distance_init(sqlite3* db, char** /*message*/,
                                     const sqlite3_api_routines* api) {
  SQLITE_EXTENSION_INIT2(api)
  return sqlite3_create_function(db, "distance", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                                 distance, nullptr, nullptr);
}
