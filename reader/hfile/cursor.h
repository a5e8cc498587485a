#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "reader/hfile/hfile.h"

namespace pq::hfile {

enum class SeekResult : uint8_t { before_first, found, in_range, past_last };

/// A place among an HFile's entries. Not thread-safe; `file` must outlive it.
/// After an exception it has no position.
class Cursor {
 public:
  explicit Cursor(HFile& file) : file_(file) {}

  bool is_positioned() const { return is_positioned_; }
  bool has_entry() const { return has_entry_; }

  /// These need `has_entry()`. The views last until the cursor moves.
  std::string_view key() const { return path_.back().entry().key; }
  std::string_view value() const { return path_.back().entry().value; }

  /// Unique within the file. Even in a gzip block, there are under 128 cells for each byte.
  uint64_t entry_id() const { return path_.back().block->offset * 128 + path_.back().index + 1; }

  /// On the last entry of a data block that is not the last: a key that no later one is less than.
  std::optional<std::string_view> least_key_of_next_block() const {
    if (path_.back().index + 1 != path_.back().block->entries.size()) return std::nullopt;
    const Block::Entry* following = next_block_entry();
    return following != nullptr ? std::optional(following->key) : std::nullopt;
  }

  /// Each of these returns `has_entry()`.
  bool first() { return start_at(End::first); }
  bool last() { return start_at(End::last); }
  bool next();
  bool previous();

  /// Moves to the first entry with `key`, or else to the greatest smaller key. If there is none,
  /// moves to the first entry; if there is no greater key, to the end.
  SeekResult seek(std::string_view key);

  /// Moves to the first entry with `key` and returns true, or else to no particular place.
  /// Unlike `seek`, it reads no block to find a neighbour.
  bool find(std::string_view key);

  /// Moves to the first entry whose key is `key` or greater.
  bool lower_bound(std::string_view key);

 private:
  enum class End : uint8_t { first, last };

  struct Level {
    std::shared_ptr<const Block> block;
    size_t index = 0;

    const Block::Entry& entry() const { return block->entries[index]; }
  };

  bool start_at(End end);
  void descend(End end, bool keep);
  bool step_to_block(End entered_at, bool keep);
  const Block::Entry* next_block_entry() const;
  bool block_is_the_one_for(std::string_view key) const;
  void approach(std::string_view key);
  bool is_past_block() const { return path_.back().index == path_.back().block->entries.size(); }

  HFile& file_;
  std::vector<Level> path_;  // From the root index to a data block; shorter while moving.
  bool is_positioned_ = false;
  bool has_entry_ = false;
};

}  // namespace pq::hfile
