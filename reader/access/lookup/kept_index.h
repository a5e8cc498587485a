#pragma once

#include <memory>

#include "reader/access/lookup/bloom_index.h"
#include "reader/access/lookup/memory_index.h"

namespace pq {

enum class IndexForm : uint8_t {
  none,
  fingerprints,   ///< An unlinked `MemoryIndex`: 4 bytes a row.
  chains,         ///< A linked one: 9 bytes a row.
  on_disk,        ///< A `DiskIndex`, which lasts for one statement.
  bloom_filters,  ///< A `BloomIndex`: up to 4 bytes a row.
};

/// Whether such an index can be had in `room` bytes.
bool index_fits(IndexForm form, uint64_t rows, size_t room);

/// The index on one key, in whichever form it has. Its memory is reserved while a statement uses
/// it, and may be evicted between statements. Not thread-safe.
class KeptIndex final : private MemoryBudget::Evictable {
 public:
  explicit KeptIndex(MemoryBudget& budget) : Evictable(budget), reservation_(budget) {}

  IndexForm form() const { return form_; }
  /// Whether building this form has been tried in vain.
  bool has_failed(IndexForm form) const { return (failed_forms_ & bit_of(form)) != 0; }
  size_t reserved_bytes() const { return is_in_use_ ? bytes_ : 0; }

  bool finds_rows() const { return rows_ != nullptr; }
  /// Each is null unless the index has such a form.
  const std::shared_ptr<RowIndex>& rows() const { return rows_; }
  const BloomIndex* bloom_filters() const { return bloom_filters_.get(); }

  /// Reserves the memory until `end_statement`. Returns whether the index was lost since last time.
  bool begin_use();
  void end_statement();

  /// Only an interrupt or a failure to read is thrown. After any other, queries go on without this
  /// form: a damaged page must fail only the probes that need it.
  void build(IndexForm form, const IndexJob& job);

 private:
  static unsigned bit_of(IndexForm form) { return 1U << static_cast<unsigned>(form); }
  void build_or_throw(IndexForm form, const IndexJob& job);
  void reserve(size_t bytes);
  void evict() noexcept override;

  MemoryBudget::Reservation reservation_;
  IndexForm form_ = IndexForm::none;
  std::shared_ptr<RowIndex> rows_;
  std::unique_ptr<BloomIndex> bloom_filters_;
  size_t bytes_ = 0;
  unsigned failed_forms_ = 0;
  bool is_in_use_ = false;
  bool was_lost_ = false;
};

}  // namespace pq
