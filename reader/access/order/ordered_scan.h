#pragma once

#include <memory>
#include <optional>

#include "reader/access/cache/block_cache.h"
#include "reader/access/order/key_tally.h"
#include "reader/access/order/row_sort.h"
#include "reader/context/memory_budget.h"
#include "reader/scan/read_ahead.h"

namespace pq {

/// Delivers a query's rows in its order, in rounds that are each loaded and sorted in memory.
///
/// The first rounds take only the top few rows, since `max()` and LIMIT need no more. Then one
/// round takes the rest if the budget allows, and otherwise each takes as many as fit. If only keys
/// are read, and they repeat, the rest are counted instead of stored.
class OrderedScan final : public BatchSource {
 public:
  /// The order must be other than ascending position. References must outlive the scan.
  OrderedScan(std::shared_ptr<const Table> table, Query query, MemoryBudget& budget,
              BlockCache& cache, const Interrupt& interrupt);

  bool next(Batch& batch) override;
  void find_positions(size_t row) override;

 private:
  struct Round {
    RowStore store;
    Buffer<uint32_t> order;
  };

  bool next_of_round(Batch& batch);
  size_t round_room() const;
  void start_round();
  void start_backward_round();
  bool start_tally();
  bool start_final_round();
  void start_top_round(size_t count);

  /// Null if the rows need more than `max_bytes`.
  std::shared_ptr<Round> load(Ranges rows, bool applies_filters, bool is_large, size_t max_bytes);
  /// Leaves out the rows that the consumer has had. `first` is the round's place in the order.
  void deliver(const std::shared_ptr<Round>& round, uint64_t first);

  MemoryReuse memory_reuse_;
  std::shared_ptr<const Table> table_;
  Query query_;
  MemoryBudget& budget_;
  BlockCache& cache_;
  const Interrupt& interrupt_;
  MemoryBudget::Reservation reservation_;

  uint64_t round_rows_;
  std::optional<size_t> rows_that_fit_;  // Set once all rows proved not to.
  uint64_t delivered_ = 0;
  uint64_t batch_start_ = 0;               // The last batch's place in the order.
  uint64_t top_rows_ = 0;                  // How many the top rounds have covered,
  std::optional<SortPlace> last_top_row_;  // and the last of them.
  bool has_counted_pruning_ = false;
  bool may_tally_;
  bool is_last_round_ = false;
  std::optional<KeyTally> tally_;
  std::optional<ReadAhead> output_;
};

/// Drains a probe, whose rows are few, and sorts them by values fetched from `cache`.
std::unique_ptr<BatchSource> sort_probe(BatchSource& probe, std::span<const SortKey> order,
                                        BlockCache& cache, const Interrupt& interrupt);

}  // namespace pq
