#include "reader/access/cache/block_cache.h"

#include <algorithm>

#include "reader/base/limits.h"
#include "reader/base/parallel.h"
#include "reader/scan/group_columns.h"

namespace pq {
namespace {

constexpr uint64_t max_leaf_block_rows = 128 * 1024;
constexpr uint64_t max_json_block_rows = 2048;
constexpr uint64_t least_rows_before_filling = 32 * 1024;
constexpr uint64_t json_block_bytes = 1 * mib;

Range aligned_window(uint64_t row, Range within, uint64_t size) {
  const uint64_t begin = within.begin + (row - within.begin) / size * size;
  return {begin, std::min(within.end, begin + size)};
}

}  // namespace

class BlockCache::CachedChunk {
 public:
  CachedChunk(const Table& table, size_t group, size_t column)
      : table_(table), columns_(table, group), column_(column) {}

  std::shared_ptr<Block> find(uint64_t position) const {
    const auto found = first_ending_after(position);
    return found != blocks_.end() && (*found)->rows().contains(position) ? *found : nullptr;
  }

  std::shared_ptr<Block> load(uint64_t position) {
    const uint64_t row = position - columns_.group().rows.begin;
    std::shared_ptr<Block> block =
        in_column([&] { return is_leaf() ? read_leaf(row) : read_other(row); });
    blocks_.insert(first_ending_after(position), block);
    block_bytes_ += block->values().allocated_bytes() + sizeof(Block);
    return block;
  }

  bool has_page_zones() const { return page_zones_.has_value(); }

  const PageZones& page_zones() {
    if (!page_zones_) {
      return in_column(
          [&]() -> const PageZones& { return page_zones_.emplace(leaf_chunk(), mapping()); });
    }
    return *page_zones_;
  }

  void drop_blocks() {
    blocks_.clear();
    block_bytes_ = 0;
  }

  size_t bytes() {
    return 2 * kib + block_bytes_ + columns_.dictionary_bytes() +
           (page_zones_ ? page_zones_->allocated_bytes() : 0) +
           (reader_ ? reader_->held_bytes() : 0) + (leaf_reader_ ? leaf_reader_->held_bytes() : 0);
  }

  template <class Work>
  std::invoke_result_t<Work> in_column(const Work& work) const {
    return columns_.in_column(column_, work);
  }

 private:
  bool is_leaf() const { return columns_.source(column_).origin == ColumnSource::Origin::leaf; }
  const Chunk& leaf_chunk() { return *columns_.chunks(column_)[0]; }
  const Mapping& mapping() const { return columns_.source(column_).mapping; }

  std::vector<std::shared_ptr<Block>>::const_iterator first_ending_after(uint64_t position) const {
    return std::partition_point(blocks_.begin(), blocks_.end(),
                                [&](const auto& block) { return block->rows().end <= position; });
  }

  std::shared_ptr<Block> make_block(Range rows, Vector values, const Mapping* stored_as) const {
    const uint64_t start = columns_.group().rows.begin;
    return std::make_shared<Block>(Range{start + rows.begin, start + rows.end}, std::move(values),
                                   stored_as);
  }

  std::shared_ptr<Block> read_leaf(uint64_t row) {
    const Range page = leaf_chunk().page_of_row(row).span;
    const Range rows = aligned_window(row, page, max_leaf_block_rows);
    std::unique_ptr<FlatReader> reader = std::move(leaf_reader_);
    if (!reader || next_row_ > rows.begin) reader = std::make_unique<FlatReader>(leaf_chunk());
    Vector values;
    reader->read_some({rows.begin, rows.size(), nullptr}, values);
    if (has_bytes(values.kind) && values.borrowed != nullptr) {
      Vector copy;
      copy.append(values);
      values = std::move(copy);
    }
    values.borrowed = nullptr;
    // The rest of a large page should not need decompressing again.
    if (rows.end < page.end) leaf_reader_ = std::move(reader);
    next_row_ = rows.end;
    return make_block(rows, std::move(values), &mapping());
  }

  std::shared_ptr<Block> read_other(uint64_t row) {
    const uint64_t row_count = columns_.group().rows.size();
    uint64_t bytes_per_row = 1;
    if (!table_.constant(columns_.group(), column_)) {
      for (const auto& leaf : columns_.chunks(column_)) {
        bytes_per_row += static_cast<uint64_t>(leaf->metadata().uncompressed_bytes) / row_count;
      }
    }
    const uint64_t size = std::clamp<uint64_t>(
        json_block_bytes / std::max<uint64_t>(bytes_per_row, 1), 1, max_json_block_rows);
    const Range rows = aligned_window(row, {0, row_count}, size);
    std::unique_ptr<ColumnReader> reader = std::move(reader_);
    if (!reader || next_row_ > rows.begin) reader = columns_.open(column_);
    Vector values;
    reader->read({rows.begin, rows.size(), nullptr}, values);
    reader_ = std::move(reader);
    next_row_ = rows.end;
    return make_block(rows, std::move(values), nullptr);
  }

  const Table& table_;
  GroupColumns columns_;
  size_t column_;
  std::optional<PageZones> page_zones_;
  std::vector<std::shared_ptr<Block>> blocks_;  // In order of position.
  size_t block_bytes_ = 0;

  // Kept so that ascending reads continue where the last one ended.
  std::unique_ptr<FlatReader> leaf_reader_;
  std::unique_ptr<ColumnReader> reader_;
  uint64_t next_row_ = 0;
};

BlockCache::BlockCache(const Table& table, const MemoryBudget& budget, Interrupt interrupt)
    : table_(table),
      budget_(budget),
      interrupt_(std::move(interrupt)),
      chunks_(budget.available()),
      recent_(table.columns().size()),
      misses_(table.columns().size()) {}

BlockCache::~BlockCache() = default;

std::shared_ptr<BlockCache::CachedChunk> BlockCache::chunk(size_t column, size_t group) {
  if (auto cached = chunks_.find(key(column, group))) return cached;
  return std::make_shared<CachedChunk>(table_, group, column);
}

void BlockCache::pin(size_t group) { pinned_file_ = table_.file_of(table_.groups()[group]).pin(); }

void BlockCache::account(size_t column, size_t group, const std::shared_ptr<CachedChunk>& grown) {
  trim();
  if (grown->bytes() > chunks_.capacity()) grown->drop_blocks();
  chunks_.put(key(column, group), grown, grown->bytes());
}

std::shared_ptr<Block> BlockCache::find_or_load(size_t column, uint64_t position) {
  const size_t group = table_.group_of(position);
  const std::shared_ptr<CachedChunk> cached = chunk(column, group);
  std::shared_ptr<Block> block = cached->find(position);
  if (block) return block;
  pin(group);
  block = cached->load(position);
  account(column, group, cached);
  note_miss(column, *block);
  return block;
}

// Random probes that have already loaded a good part of a column will probably want the rest,
// which all cores can decode at once.
void BlockCache::note_miss(size_t column, const Block& block) {
  Misses& misses = misses_[column];
  ++misses.blocks;
  misses.rows += block.rows().size();
  misses.bytes += block.values().allocated_bytes();
  misses.backward_jumps += static_cast<uint64_t>(
      block.rows().begin < std::exchange(misses.last_position, block.rows().begin));
  const bool is_random = misses.backward_jumps >= 4 && misses.backward_jumps * 4 >= misses.blocks &&
                         misses.backward_jumps * 4 <= misses.blocks * 3;
  if (misses.filled || !is_random ||
      misses.rows < std::max(table_.rows() / 6, least_rows_before_filling))
    return;
  misses.filled = true;
  // Dictionaries may take as much again.
  const uint64_t needed =
      2 * (misses.bytes / misses.rows + 1) * (table_.rows() - std::min(misses.rows, table_.rows()));
  if (table_.settings().threads.count() > 1 && chunks_.bytes() + needed <= chunks_.capacity())
    fill(column);
}

void BlockCache::fill(size_t column) {
  std::vector<std::shared_ptr<CachedChunk>> groups(table_.groups().size());
  for (size_t group = 0; group < groups.size(); ++group) groups[group] = chunk(column, group);
  parallel_for(groups.size(), table_.settings().threads, interrupt_, [&](size_t index) {
    const RowGroup& group = table_.groups()[index];
    try {
      const std::shared_ptr<const File> pinned = table_.file_of(group).pin();
      for (uint64_t position = group.rows.begin; position < group.rows.end;) {
        const std::shared_ptr<Block> found = groups[index]->find(position);
        position = (found ? found : groups[index]->load(position))->rows().end;
      }
    } catch (const Error&) {
      return;  // The probe that needs this page, if any does, will meet the error.
    }
  });
  for (size_t group = 0; group < groups.size(); ++group) account(column, group, groups[group]);
}

Value BlockCache::value(size_t column, uint64_t position, std::string& scratch) {
  const Block& found = *block(column, position);
  try {
    return found.at(position, scratch);
  } catch (const Error&) {
    chunk(column, table_.group_of(position))->in_column([] { throw; });
    throw;
  }
}

const PageZones& BlockCache::page_zones(size_t column, size_t group) {
  const std::shared_ptr<CachedChunk> cached = chunk(column, group);
  if (!cached->has_page_zones()) {
    pin(group);
    cached->page_zones();
    account(column, group, cached);
  }
  return cached->page_zones();
}

}  // namespace pq
