#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reader/base/ranges.h"
#include "reader/column/parquet_file.h"
#include "reader/format/page_header.h"

namespace pq {

/// Which column chunk to read, and how. Whatever it points to must outlive its users.
struct ChunkSource {
  const ParquetFile* file = nullptr;
  size_t row_group = 0;  ///< Within the file.
  const Field* leaf = nullptr;
  ScanStats* stats = nullptr;
  bool use_page_index = true;

  uint64_t rows() const { return file->footer().rows(row_group); }
  bool is_flat() const { return leaf->repetition_level == 0; }
  void read(int64_t offset, int64_t length, Buffer<char>& out) const {
    file->read(offset, length, out, *stats);
  }
};

struct PageEntry {
  size_t index = 0;  ///< Among the chunk's data pages.
  int64_t offset = 0;
  int64_t bytes = 0;  ///< The header included.
  Range span;         ///< Its rows if the directory `counts_rows()`, and otherwise its values.
};

/// Where a chunk's pages are: from the offset index, or else by walking the page headers, only as
/// far as is asked. Not thread-safe.
class PageDirectory {
 public:
  PageDirectory(const ChunkSource& source, const ColumnChunk& metadata);

  bool has_offset_index() const { return has_offset_index_; }

  /// False only for a repeated column with no offset index.
  bool counts_rows() const { return source_.is_flat() || has_offset_index_; }

  /// Empty past the last data page.
  std::optional<PageEntry> page(size_t index);

  /// Needs `counts_rows()`.
  PageEntry page_of_row(uint64_t row);

  /// Empty if the chunk has no dictionary.
  std::optional<PageEntry> dictionary_page();

  /// The result points into `bytes`.
  PageHeader header(const PageEntry& page, Buffer<char>& bytes);

 private:
  void load_offset_index(const Extent& extent);
  PageHeader read_header(int64_t offset, int64_t expected_end, Buffer<char>& bytes);
  int64_t hard_end() const;
  bool walk_one_page();

  ChunkSource source_;
  int64_t start_;
  int64_t recorded_end_ = 0;
  uint64_t total_;  // What the spans add up to.

  bool has_offset_index_ = false;
  std::vector<PageEntry> pages_;
  std::optional<PageEntry> dictionary_;
  int64_t next_offset_;
  size_t header_guess_ = 256;

  // Walked headers are kept for their statistics.
  Buffer<char> headers_;
  std::vector<size_t> header_ends_;
};

}  // namespace pq
