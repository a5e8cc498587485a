#include "reader/scan/prefetch/read_plan.h"

#include <algorithm>

#include "reader/base/limits.h"
#include "reader/io/url.h"

namespace pq {
namespace {

// Finding a few pages in a smaller chunk would save less than it costs.
constexpr int64_t least_bytes_to_pick_pages = 64 * kib;
// Of a larger bloom filter, only the blocks that are probed are read.
constexpr int64_t max_bloom_filter_bytes = 2 * mib;
// Most writers end a page at about this size.
constexpr double usual_page_bytes = mib;

// Calls `visit` with each of the column's leaves, and its chunk.
template <class Visit>
void for_each_chunk(const Table& table, const RowGroup& group, size_t column, const Visit& visit) {
  const ColumnSource& source = table.source(group, column);
  if (source.is_constant() || source.field == nullptr) return;
  const ParquetFile& file = table.file_of(group);
  for (size_t i = 0; i < source.field->leaf_count; ++i) {
    const Field& leaf = *file.schema().leaves()[source.field->first_leaf + i];
    const ColumnChunk chunk = file.footer().chunk(group.index, leaf.first_leaf);
    const bool is_in_file = chunk.first_page_offset() > 0 && chunk.compressed_bytes > 0 &&
                            static_cast<uint64_t>(chunk.first_page_offset()) < file.data_end() &&
                            static_cast<uint64_t>(chunk.compressed_bytes) < file.data_end();
    if (is_in_file && chunk.file_path.empty() && !chunk.is_encrypted) visit(leaf, chunk);
  }
}

}  // namespace

std::shared_ptr<const File> pin_if_remote(const Table& table, const RowGroup& group) {
  const ParquetFile& file = table.file_of(group);
  if (!is_url(file.entry().location)) return nullptr;
  std::shared_ptr<const File> pin = file.pin();
  return pin->read_ahead_bytes() != 0 ? pin : nullptr;
}

uint64_t chunk_bytes(const Table& table, const RowGroup& group, size_t column) {
  uint64_t total = 0;
  for_each_chunk(table, group, column, [&](const Field& /*leaf*/, const ColumnChunk& chunk) {
    total += static_cast<uint64_t>(chunk.compressed_bytes);
  });
  return total;
}

void ReadPlan::add_extent(const RowGroup& group, int64_t offset, int64_t length) {
  const ParquetFile& file = table_.file_of(group);
  const auto begin = static_cast<uint64_t>(offset);
  if (offset <= 0 || length <= 0 || begin >= file.data_end() || !is_url(file.entry().location))
    return;
  const uint64_t size = std::min(static_cast<uint64_t>(length), file.data_end() - begin);
  ranges_[group.file].push_back({begin, begin + size});
  bytes_ += size;
}

void ReadPlan::add_offset_index(const RowGroup& group, size_t column) {
  if (!table_.settings().use_statistics) return;
  for_each_chunk(table_, group, column, [&](const Field& /*leaf*/, const ColumnChunk& chunk) {
    add_extent(group, chunk.offset_index.offset, chunk.offset_index.length);
  });
}

void ReadPlan::add_column_index(const RowGroup& group, size_t column) {
  if (!table_.settings().use_statistics) return;
  for_each_chunk(table_, group, column, [&](const Field& /*leaf*/, const ColumnChunk& chunk) {
    add_extent(group, chunk.column_index.offset, chunk.column_index.length);
  });
}

void ReadPlan::add_bloom_filter(const RowGroup& group, size_t column) {
  if (!table_.settings().use_statistics) return;
  for_each_chunk(table_, group, column, [&](const Field& /*leaf*/, const ColumnChunk& chunk) {
    const int64_t length = chunk.bloom_filter.length;
    const bool takes_whole = length > 0 && length <= max_bloom_filter_bytes;
    add_extent(group, chunk.bloom_filter.offset, takes_whole ? length : least_bytes_to_pick_pages);
  });
}

void ReadPlan::add_pages(const RowGroup& group, size_t column, const Ranges& rows,
                         Readers readers) {
  if (rows.empty()) return;
  const bool is_most = rows.count() >= group.rows.size() - group.rows.size() / 8;
  for_each_chunk(table_, group, column, [&](const Field& leaf, const ColumnChunk& chunk) {
    if (is_most || chunk.compressed_bytes < least_bytes_to_pick_pages) {
      add_extent(group, chunk.first_page_offset(), chunk.compressed_bytes);
    } else if (!add_indexed_pages(group, leaf, chunk, rows, readers)) {
      add_estimated_pages(group, chunk, {rows[0].begin, rows.back().end}, readers);
    }
  });
}

bool ReadPlan::add_indexed_pages(const RowGroup& group, const Field& leaf, const ColumnChunk& chunk,
                                 const Ranges& rows, Readers readers) {
  ScanStats unreported;
  ChunkSource source = table_.chunk_source(group, leaf);
  source.stats = &unreported;
  PageDirectory directory(source, chunk);
  if (!directory.has_offset_index()) return false;
  const std::optional<PageEntry> dictionary = directory.dictionary_page();
  if (dictionary && readers == Readers::fresh)
    add_extent(group, dictionary->offset, dictionary->bytes);
  for (size_t i = 0; const std::optional<PageEntry> page = directory.page(i); ++i) {
    const bool is_held = readers == Readers::arrived && page->span.begin < rows[0].begin;
    if (!is_held && rows.overlaps(page->span)) add_extent(group, page->offset, page->bytes);
  }
  return true;
}

// Without an index, pages are found by walking their headers from the chunk's start.
void ReadPlan::add_estimated_pages(const RowGroup& group, const ColumnChunk& chunk, Range rows,
                                   Readers readers) {
  const int64_t start = chunk.first_page_offset();
  const auto total = static_cast<double>(chunk.compressed_bytes);
  const double dictionary = std::clamp(
      static_cast<double>(chunk.data_page_offset) - static_cast<double>(start), 0.0, total);
  const auto bytes_through_page_of = [&](uint64_t row) {
    const double share = static_cast<double>(row) / static_cast<double>(group.rows.size());
    return static_cast<int64_t>(
        std::min(dictionary + (total - dictionary) * share + usual_page_bytes, total));
  };
  const int64_t skipped = readers == Readers::arrived ? bytes_through_page_of(rows.begin) : 0;
  add_extent(group, start + skipped, bytes_through_page_of(rows.end) - skipped);
}

void ReadPlan::add(const ReadPlan& other) {
  for (const auto& [file, ranges] : other.ranges_) {
    ranges_[file].insert(ranges_[file].end(), ranges.begin(), ranges.end());
  }
  bytes_ += other.bytes_;
}

void ReadPlan::announce() const {
  for (const auto& [file, ranges] : ranges_) {
    const std::shared_ptr<const File> pin = table_.files()[file]->file->pin();
    // A plan is made of whole pages, and so may run over.
    const uint64_t room = pin->read_ahead_bytes() / 2 * 3;
    const Ranges all = Ranges::merged(ranges);
    pin->will_read(all.subtract(all.drop(room)));
  }
}

}  // namespace pq
