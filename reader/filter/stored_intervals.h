#pragma once

// Translates sets of SQL values into stored numbers, so that no row is converted to be compared.

#include <vector>

#include "reader/filter/value_set.h"
#include "reader/types/mapping.h"

namespace pq {

/// The closed interval [low, high].
struct RealInterval {
  double low;
  double high;
};

/// The stored integers, among `mapping.ordered_integers()`, whose SQL values lie in `set`.
/// A null `mapping` stands for integers that are SQL values already. Ascending and disjoint.
std::vector<IntegerInterval> integers_in(const ValueSet& set, const Mapping* mapping);

std::vector<RealInterval> reals_in(const ValueSet& set);

}  // namespace pq
