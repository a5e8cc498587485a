#pragma once

#include <memory>
#include <span>

#include "reader/aggregate/aggregate_query.h"
#include "reader/base/vector.h"

namespace pq {

/// Some rows, and the group of each.
struct GroupedRows {
  size_t rows = 0;
  const uint32_t* groups = nullptr;  ///< Null if there is only the group 0.
  uint64_t position = 0;             ///< Tells which of two sets of rows came first.

  uint32_t group(size_t row) const { return groups != nullptr ? groups[row] : 0; }

  /// Calls `add(group, row)` for the rows from `first` on. Where `states` outgrow the cache, each
  /// group's is fetched some rows ahead.
  template <class State, class Add>
  void for_each(size_t first, const Buffer<State>& states, Add add) const {
    constexpr size_t cached_bytes = size_t{256} * 1024;
    constexpr size_t distance = 24;
    const GroupedRows local = *this;
    size_t row = first;
    if (groups != nullptr && states.size() * sizeof(State) > cached_bytes) {
      for (const State* state = states.data(); row + distance < local.rows; ++row) {
        __builtin_prefetch(state + local.groups[row + distance]);
        add(local.groups[row], row);
      }
    }
    for (; row < local.rows; ++row) add(local.group(row), row);
  }
};

/// Results are partial if several for one group may have to be combined: counts by adding them,
/// extremes by comparing them, and sums by `ExactSum::add_encoded`.
enum class Results : uint8_t { final, partial };

/// The state of one aggregate for each group. Not thread-safe.
class Accumulator {
 public:
  Accumulator() = default;
  Accumulator(const Accumulator&) = delete;
  Accumulator& operator=(const Accumulator&) = delete;
  virtual ~Accumulator() = default;

  /// Makes room for the groups below `count`, before rows are added to them.
  virtual void grow(size_t count) = 0;
  virtual void add(const GroupedRows& rows, const Vector& values) = 0;
  /// Adds the partial result of some rows. Only counts and extremes can.
  virtual void add_partial(uint32_t group, const Value& result, uint64_t position);
  /// Takes in another of the same making. `groups` gives the group here for each of its groups.
  virtual void merge(const Accumulator& other, std::span<const uint32_t> groups) = 0;

  /// Fills the empty `out`. `function` tells the kinds of sum apart.
  virtual void results(AggregateFunction function, Results form, std::span<const uint32_t> groups,
                       Vector& out) const = 0;

  virtual size_t bytes() const = 0;
};

/// Serves all three kinds of sum if it is made for `sum`, and two of them if for another.
std::unique_ptr<Accumulator> make_accumulator(AggregateFunction function);

std::unique_ptr<Accumulator> make_sums(AggregateFunction function);
std::unique_ptr<Accumulator> make_extremes(AggregateFunction function);

}  // namespace pq
