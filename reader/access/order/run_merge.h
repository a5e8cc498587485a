#pragma once

#include <memory>
#include <span>
#include <vector>

#include "reader/access/order/sort_job.h"
#include "reader/scan/batch.h"

namespace pq {

/// Sorted rows in a spill file, as a series of batches.
struct SortedRun {
  std::vector<size_t> columns;    ///< Those that each batch holds, in ascending order.
  std::vector<uint64_t> offsets;  ///< Where each batch starts, and where the last one ends.
};

/// Drains `rows` into the file. Its batches must all hold the same columns.
SortedRun write_run(BatchSource& rows, SpillFile& file, const Interrupt& interrupt);

/// Merges runs into one order, with the columns that all of them have. `job` must outlive it.
class RunMerge final : public BatchSource {
 public:
  RunMerge(std::shared_ptr<SpillFile> file, std::span<const SortedRun> runs, const SortJob& job);

  /// How many runs can be merged at once in `memory`.
  static size_t most_runs(size_t memory);

  void skip(uint64_t count);
  bool next(Batch& batch) override;

 private:
  struct Reader {
    SortedRun run;
    size_t next_batch = 0;
    Batch batch = {};
    size_t row = 0;
    Value first_key = {};
  };

  /// False at the end of the run.
  bool read_batch(Reader& reader);
  bool comes_before(const Reader& a, const Reader& b) const;
  void sift_down(size_t index);
  void advance();

  std::shared_ptr<SpillFile> file_;
  const SortJob& job_;
  MemoryBudget::Reservation reservation_;
  std::vector<size_t> columns_;
  std::vector<Reader> readers_;
  std::vector<Reader*> heap_;  // Those with rows left, the one whose row comes first on top.
  Buffer<char> bytes_;
};

}  // namespace pq
