#pragma once

#include <memory>

#include "reader/access/spill/spill_file.h"
#include "reader/base/interrupt.h"
#include "reader/context/memory_budget.h"

namespace pq {

/// What a table's queries draw on besides its files.
struct Resources {
  std::shared_ptr<MemoryBudget> budget;
  Interrupt interrupt = {};
  SpillFileSource open_spill_file = []() -> std::unique_ptr<SpillFile> { throw SpillFailure(); };
};

}  // namespace pq
