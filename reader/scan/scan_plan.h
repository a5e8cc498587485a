#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "reader/column/column_reader.h"
#include "reader/filter/matcher.h"
#include "reader/scan/scan_request.h"

namespace pq {

/// What all tasks of a scan share. Thread-safe.
class ScanPlan {
 public:
  ScanPlan(std::shared_ptr<const Table> table, ScanRequest request);

  const Table& table() const { return *table_; }
  const ScanRequest& request() const { return request_; }

  /// A filter compiled for `mapping`, which may be null. Files mostly share a few mappings.
  const Matcher& matcher(size_t filter, const Mapping* mapping);

  /// The columns to read, required ones first. The list only grows.
  void want(size_t column);
  size_t wanted_count() const { return wanted_count_.load(std::memory_order_acquire); }
  size_t wanted(size_t index) const { return wanted_[index]; }
  bool is_required(size_t index) const { return index < request_.required_columns.size(); }

  ValueForm form_of(size_t column) const;

  /// Batches start small, so that `LIMIT 10` is cheap, and grow to a size that suits the cache.
  size_t batch_rows() const { return batch_rows_.load(std::memory_order_relaxed); }
  void note_batch(size_t rows, size_t bytes);

  /// True for the first caller only.
  bool claim_first_batch() {
    return !has_batch_.load(std::memory_order_relaxed) && !has_batch_.exchange(true);
  }

  void add_cost(uint64_t amount) const {
    if (request_.cost) request_.cost->add(amount);
  }

 private:
  std::shared_ptr<const Table> table_;
  ScanRequest request_;

  std::mutex mutex_;
  std::vector<std::list<Matcher>> matchers_;  // For each filter.

  std::vector<size_t> wanted_;  // Never resized, so workers read it without the lock.
  std::vector<bool> is_wanted_;
  std::atomic<size_t> wanted_count_ = 0;
  std::atomic<size_t> batch_rows_;
  std::atomic<bool> has_batch_ = false;
};

}  // namespace pq
