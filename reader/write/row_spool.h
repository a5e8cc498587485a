#pragma once

#include <functional>
#include <map>
#include <span>

#include "reader/base/ranges.h"
#include "reader/base/value.h"
#include "reader/codec/compressor.h"
#include "reader/write/draft.h"

namespace pq {

/// Numbered rows, sorted into named bins, that wait to be written. What exceeds a few dozen
/// megabytes waits on the disk, so that each bin can become one file however its rows arrive.
class RowSpool {
 public:
  using OnRow = std::function<void(std::span<const Value>, uint64_t number)>;

  explicit RowSpool(std::shared_ptr<Scratch> scratch) : scratch_(std::move(scratch)) {}

  /// Numbers must ascend. After a failure, the row has not been added.
  void add(const std::string& bin, uint64_t number, std::span<const Value> values);
  size_t bin_count() const { return bins_.size(); }
  bool has_bin(const std::string& bin) const { return bins_.contains(bin); }

  /// Delivers the rows with the `wanted` numbers bin by bin, and calls `on_end` after each bin that
  /// had any.
  void replay(const Ranges& wanted, const OnRow& on_row,
              const std::function<void(const std::string& bin)>& on_end) const;

 private:
  struct Block {
    uint64_t offset = 0;
    size_t stored_bytes = 0;
    size_t bytes = 0;
    Range numbers;
  };

  struct Bin {
    std::vector<Block> spilled;
    Buffer<char> rest;
    Range rest_numbers;
  };

  void spill(Bin& bin);

  std::shared_ptr<Scratch> scratch_;
  std::map<std::string, Bin> bins_;
  size_t held_bytes_ = 0;
};

}  // namespace pq
