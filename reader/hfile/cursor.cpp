#include "reader/hfile/cursor.h"

#include <algorithm>

#include "reader/base/error.h"

namespace pq::hfile {
namespace {

// Whether the first entry with `key` cannot lie before the block that `entry` indexes.
bool starts_at_or_after(std::string_view key, const Block::Entry& entry) {
  const int order = entry.key.compare(key);
  return order < 0 || (order == 0 && entry.separates);
}

}  // namespace

void Cursor::descend(End end, bool keep) {
  while (path_.size() <= file_.depth()) {
    std::shared_ptr<const Block> block = file_.child(path_.back().entry(), path_.size(), keep);
    const size_t index = end == End::first ? 0 : block->entries.size() - 1;
    path_.push_back({std::move(block), index});
  }
}

bool Cursor::start_at(End end) {
  is_positioned_ = has_entry_ = false;
  path_.clear();
  const std::shared_ptr<const Block>& root = file_.root_index();
  if (!root->entries.empty()) {
    path_.push_back({root, end == End::first ? 0 : root->entries.size() - 1});
    descend(end, true);
    has_entry_ = true;
  }
  is_positioned_ = true;
  return has_entry_;
}

// Moves to the first entry of the next data block, or the last of the one before. If there is no
// such block, stays where it is.
bool Cursor::step_to_block(End entered_at, bool keep) {
  const bool forward = entered_at == End::first;
  size_t level = file_.depth();
  while (level != 0 &&
         path_[level - 1].index == (forward ? path_[level - 1].block->entries.size() - 1 : 0)) {
    --level;
  }
  if (level == 0) return false;
  const std::shared_ptr<const Block> left = path_.back().block;
  is_positioned_ = has_entry_ = false;
  path_.resize(level);
  path_.back().index += forward ? 1 : SIZE_MAX;
  descend(entered_at, keep);
  const Block& earlier = forward ? *left : *path_.back().block;
  const Block& later = forward ? *path_.back().block : *left;
  // This also keeps an index that repeats blocks from making a small file endless.
  if (earlier.offset >= later.offset || earlier.entries.back().key > later.entries.front().key) {
    fail(ErrorKind::corrupt, quote(file_.entry().path),
         ": the file is damaged: its data blocks are out of order");
  }
  is_positioned_ = has_entry_ = true;
  return true;
}

bool Cursor::next() {
  if (!has_entry_) return false;
  Level& data = path_.back();
  if (data.index + 1 < data.block->entries.size()) {
    ++data.index;
    return true;
  }
  return has_entry_ = step_to_block(End::first, false);
}

bool Cursor::previous() {
  if (!has_entry_) return false;
  if (path_.back().index != 0) {
    --path_.back().index;
    return true;
  }
  return has_entry_ = step_to_block(End::last, false);
}

// The index entry that leads to the next data block; null in the last.
const Block::Entry* Cursor::next_block_entry() const {
  for (size_t level = file_.depth(); level-- > 0;) {
    const Level& at = path_[level];
    if (at.index + 1 < at.block->entries.size()) return &at.block->entries[at.index + 1];
  }
  return nullptr;
}

bool Cursor::block_is_the_one_for(std::string_view key) const {
  if (!is_positioned_ || path_.empty()) return false;
  const std::vector<Block::Entry>& entries = path_.back().block->entries;
  if (key <= entries.front().key) return false;
  if (key <= entries.back().key) return true;
  const Block::Entry* following = next_block_entry();
  return following == nullptr || !starts_at_or_after(key, *following);
}

// Moves to the first entry that is not less than `key`, or to just past the block before it.
// The file must have entries.
void Cursor::approach(std::string_view key) {
  size_t from = 0;
  if (block_is_the_one_for(key)) {
    const Level& data = path_.back();
    if (!is_past_block() && data.entry().key < key) from = data.index + 1;
  } else {
    is_positioned_ = has_entry_ = false;
    path_.resize(file_.depth() + 1);
    path_[0].block = file_.root_index();
    for (size_t level = 0; level < file_.depth(); ++level) {
      const std::vector<Block::Entry>& entries = path_[level].block->entries;
      const auto after =
          std::partition_point(entries.begin() + 1, entries.end(),
                               [&](const Block::Entry& e) { return starts_at_or_after(key, e); });
      path_[level].index = static_cast<size_t>(after - entries.begin()) - 1;
      std::shared_ptr<const Block>& child = path_[level + 1].block;
      if (!child || child->offset != path_[level].entry().child_offset) {
        child = file_.child(path_[level].entry(), level + 1, true);
      }
    }
  }
  Level& data = path_.back();
  const std::vector<Block::Entry>& entries = data.block->entries;
  // Ascending seeks mostly land close by, so strides grow from the cursor.
  size_t until = from;
  for (size_t stride = from == 0 ? entries.size() : 1;
       until < entries.size() && entries[until].key < key; stride *= 2) {
    from = until + 1;
    until = std::min(entries.size(), until + stride);
  }
  data.index =
      static_cast<size_t>(std::partition_point(entries.data() + from, entries.data() + until,
                                               [&](const Block::Entry& e) { return e.key < key; }) -
                          entries.data());
  is_positioned_ = true;
  has_entry_ = !is_past_block();
}

bool Cursor::lower_bound(std::string_view key) {
  if (file_.root_index()->entries.empty()) return first();
  approach(key);
  return has_entry_ || step_to_block(End::first, true);
}

bool Cursor::find(std::string_view key) {
  if (file_.root_index()->entries.empty()) return first();
  approach(key);
  if (is_past_block()) {
    const Block::Entry* following = next_block_entry();
    if (following == nullptr || following->key > key) return false;
    step_to_block(End::first, true);
  }
  return this->key() == key;
}

SeekResult Cursor::seek(std::string_view key) {
  if (find(key)) return SeekResult::found;
  if (path_.empty() || (is_past_block() && next_block_entry() == nullptr))
    return SeekResult::past_last;
  has_entry_ = true;
  if (path_.back().index != 0) {
    --path_.back().index;
    return SeekResult::in_range;
  }
  // An index key need not be a real key, so the smaller one may end the block before.
  return step_to_block(End::last, true) ? SeekResult::in_range : SeekResult::before_first;
}

}  // namespace pq::hfile
