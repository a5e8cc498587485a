#include "reader/scan/read_ahead.h"

#include <atomic>

#include "unit_tests/support.h"

namespace pq::test {
namespace {

constexpr uint64_t steps_per_task = 5;

// Numbers its batches, each of 800 KB, and fails at one of them.
class CountingTask final : public Task {
 public:
  CountingTask(uint64_t first, uint64_t failing, std::atomic<uint64_t>& steps)
      : next_(first), failing_(failing), steps_(steps) {}

  bool step(Batch& batch) override {
    ++steps_;
    if (next_ == failing_) fail(ErrorKind::io, "step ", next_);
    batch.rows = 1;
    batch.first_position = next_;
    batch.column(0).words.resize(100'000);
    return ++next_ % steps_per_task != 0;
  }

 private:
  uint64_t next_;
  uint64_t failing_;
  std::atomic<uint64_t>& steps_;
};

}  // namespace

TEST_CASE("batches come in order, a bounded way ahead, and an error in its place") {
  constexpr uint64_t failing = 503;
  for (const size_t threads : {1U, 2U, 8U}) {
    std::atomic<uint64_t> steps = 0;
    uint64_t started = 0;
    const Interrupt never;
    ReadAhead ahead(
        [&] { return std::make_unique<CountingTask>(steps_per_task * started++, failing, steps); },
        Threads(threads), never);
    Batch batch;
    for (uint64_t expected = 0; expected < failing; ++expected) {
      REQUIRE(ahead.next(batch));
      REQUIRE(batch.first_position == expected);
      REQUIRE(steps <= expected + (threads == 1 || expected == 0 ? 1 : 40));
    }
    CHECK(error_of([&] { ahead.next(batch); }) == "step 503");
  }
}

}  // namespace pq::test
