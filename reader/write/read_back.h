#pragma once

#include <functional>
#include <span>

#include "reader/write/draft.h"
#include "reader/write/write_plan.h"

namespace pq {

/// Delivers the rows of a finished draft of `plan`, as values that store the same again.
void read_back(const Draft& draft, const WritePlan& plan, const Interrupt& interrupt,
               const std::function<void(std::span<const Value>)>& on_row);

}  // namespace pq
