#pragma once

#include <cstdint>

#include "reader/base/interrupt.h"
#include "reader/base/vector.h"

namespace pq {

/// For each value of a flat vector, how many distinct values sort before it.
Buffer<uint32_t> rank_values(const Vector& values, const Interrupt& interrupt);

}  // namespace pq
