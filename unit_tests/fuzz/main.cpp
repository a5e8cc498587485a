// The entry point for libFuzzer. FUZZ_TARGET names the target.

#include <cstdint>
#include <cstdlib>

#include "unit_tests/fuzz/targets.h"

namespace {

const pq::fuzz::Target& chosen_target() {
  const char* name = std::getenv("FUZZ_TARGET");
  for (const pq::fuzz::Target& target : pq::fuzz::targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  std::abort();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const pq::fuzz::Target& target = chosen_target();
  pq::fuzz::run(target, {reinterpret_cast<const char*>(data), size});
  return 0;
}
