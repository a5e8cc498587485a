#pragma once

#include <memory>

#include "reader/access/order/sorted_rows.h"

namespace pq {

/// Delivers rows in descending order of position. Pages decode only forward, so it loads ever
/// longer stretches from the end, and turns each round.
class BackwardScan final : public BatchSource {
 public:
  explicit BackwardScan(SortJob job);

  bool next(Batch& batch) override;

 private:
  void load_stretch();

  MemoryReuse memory_reuse_;
  SortJob job_;  // Its request has the rows that are left.
  uint64_t stretch_rows_;
  uint64_t max_stretch_rows_;
  std::unique_ptr<SortedRows> stretch_;
};

}  // namespace pq
