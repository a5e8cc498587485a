#pragma once

#include <memory>
#include <span>
#include <vector>

#include "reader/access/order/value_numbers.h"
#include "reader/access/query.h"
#include "reader/base/interrupt.h"
#include "reader/scan/batch.h"

namespace pq {

/// Sorts rows that hold nothing but their keys, by counting how often each key occurs. Memory grows
/// with the distinct keys and not with the rows, whose positions are not kept.
class KeyTally {
 public:
  /// Past this, cache misses make counting no faster than sorting.
  static constexpr size_t max_keys = 512 * 1024;

  /// `order` must name columns only.
  KeyTally(std::span<const SortKey> order, size_t max_bytes);

  /// False if counting is not going to work for these keys; the tally is then of no use.
  bool add(const Batch& batch);

  /// Ends the counting, and passes over the first `skipped` rows.
  void sort(uint64_t skipped, const Interrupt& interrupt);

  /// As `BatchSource::next`, with batches that lack positions.
  bool next(Batch& batch);

  size_t bytes() const;

 private:
  struct Column {
    size_t index = 0;
    ValueNumbers values;
    /// Numbers the pairs of a key of the earlier columns and a value of this one.
    ValueNumbers pairs;
    Buffer<uint32_t> value_of_key;  ///< Set by `sort`.
    std::shared_ptr<const Vector> dictionary;
  };

  void spell_out_keys();

  std::vector<SortKey> order_;
  size_t max_bytes_;
  std::vector<Column> columns_;
  Buffer<uint64_t> counts_;  // For each key, its rows that are yet to be delivered.
  Buffer<uint32_t> sorted_keys_;
  size_t next_key_ = 0;

  Buffer<uint32_t> row_keys_;
  Buffer<uint32_t> row_values_;
  Vector row_pairs_;
};

}  // namespace pq
