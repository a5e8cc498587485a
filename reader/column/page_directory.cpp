#include "reader/column/page_directory.h"

#include <algorithm>

#include "reader/base/limits.h"
#include "reader/format/page_index.h"

namespace pq {

PageDirectory::PageDirectory(const ChunkSource& source, const ColumnChunk& metadata)
    : source_(source),
      start_(metadata.first_page_offset()),
      total_(source.is_flat() ? source.rows() : static_cast<uint64_t>(metadata.num_values)),
      next_offset_(start_) {
  const auto data_end = static_cast<int64_t>(source.file->data_end());
  if (start_ < 4 || start_ >= data_end) corrupt("the chunk's pages lie outside the file");
  recorded_end_ = start_ + std::clamp<int64_t>(metadata.compressed_bytes, 0, data_end - start_);
  if (source.use_page_index && metadata.offset_index.present()) {
    load_offset_index(metadata.offset_index);
  }
}

// An index that makes no sense is ignored, because the headers say the same.
void PageDirectory::load_offset_index(const Extent& extent) {
  std::vector<PageLocation> locations;
  try {
    Buffer<char> bytes;
    source_.read(extent.offset, extent.length, bytes);
    locations = parse_offset_index(view(bytes));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::corrupt) throw;
  }
  if (locations.empty() || locations[0].first_row != 0) return;
  const auto data_end = static_cast<int64_t>(source_.file->data_end());
  std::vector<PageEntry> pages;
  int64_t earliest = start_;
  for (size_t i = 0; i < locations.size(); ++i) {
    const PageLocation& at = locations[i];
    const bool is_last = i + 1 == locations.size();
    const Range rows = {
        static_cast<uint64_t>(at.first_row),
        is_last ? source_.rows() : static_cast<uint64_t>(locations[i + 1].first_row)};
    // A gap means that the sizes leave out the headers, as some writers' do.
    if (at.offset < earliest || (i != 0 && at.offset != earliest) || at.bytes == 0 ||
        at.bytes > data_end - at.offset || rows.begin >= rows.end) {
      return;
    }
    pages.push_back({i, at.offset, at.bytes, rows});
    earliest = at.offset + at.bytes;
  }
  if (earliest < recorded_end_) return;
  pages_ = std::move(pages);
  has_offset_index_ = true;
  if (pages_[0].offset > start_) dictionary_ = PageEntry{0, start_, pages_[0].offset - start_, {}};
}

// Recorded sizes may be short, so pages may run on as far as the next chunk or the footer.
int64_t PageDirectory::hard_end() const {
  const Footer& footer = source_.file->footer();
  size_t group = source_.row_group;
  size_t leaf = source_.leaf->first_leaf + 1;
  if (leaf >= footer.chunk_count(group) && group + 1 < footer.row_group_count()) {
    ++group;
    leaf = 0;
  }
  const int64_t next = footer.rows(group) != 0 ? footer.chunk(group, leaf).first_page_offset() : 0;
  const auto data_end = static_cast<int64_t>(source_.file->data_end());
  return next > start_ && next >= recorded_end_ ? std::min(next, data_end) : data_end;
}

// A header does not say how long it is, so this reads more until it parses.
PageHeader PageDirectory::read_header(int64_t offset, int64_t expected_end, Buffer<char>& bytes) {
  int64_t end = expected_end;
  for (size_t wanted = header_guess_;; wanted *= 8) {
    if (offset >= end) end = hard_end();
    if (offset >= end) corrupt("the chunk's pages end before its values do");
    source_.read(offset, std::min(static_cast<int64_t>(wanted), end - offset), bytes);
    try {
      PageHeader header = parse_page_header(view(bytes));
      header_guess_ = std::max<size_t>(256, header.header_bytes * 2);
      return header;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::corrupt || wanted >= max_footer_bytes) throw;
      if (bytes.size() < wanted) {
        if (end >= hard_end()) throw;
        end = hard_end();
      }
    }
  }
}

bool PageDirectory::walk_one_page() {
  const uint64_t done = pages_.empty() ? 0 : pages_.back().span.end;
  if (has_offset_index_ || done >= total_) return false;
  Buffer<char> bytes;
  while (true) {
    const PageHeader header = read_header(next_offset_, recorded_end_, bytes);
    const PageEntry entry = {pages_.size(),
                             next_offset_,
                             static_cast<int64_t>(header.header_bytes + header.compressed_bytes),
                             {done, done + header.num_values}};
    if (header.type == PageType::dictionary) {
      if (dictionary_ || !pages_.empty()) corrupt("a dictionary is not its chunk's first page");
      dictionary_ = entry;
    } else if (header.is_data() && header.num_values != 0) {
      if (source_.is_flat() && entry.span.end > total_) {
        corrupt("the pages hold more values than the row group has rows");
      }
      // Reserved first, so that a failed allocation leaves the lists in step.
      headers_.reserve(headers_.size() + header.header_bytes);
      header_ends_.resize(pages_.size() + 1);
      pages_.push_back(entry);
      headers_.append(bytes.data(), header.header_bytes);
      header_ends_.back() = headers_.size();
      next_offset_ += entry.bytes;
      return true;
    }
    next_offset_ += entry.bytes;
  }
}

std::optional<PageEntry> PageDirectory::page(size_t index) {
  while (index >= pages_.size()) {
    if (!walk_one_page()) return std::nullopt;
  }
  return pages_[index];
}

PageEntry PageDirectory::page_of_row(uint64_t row) {
  while (pages_.empty() || pages_.back().span.end <= row) {
    if (!walk_one_page()) corrupt("the chunk's pages end before its rows do");
  }
  return *std::partition_point(pages_.begin(), pages_.end(),
                               [&](const PageEntry& page) { return page.span.end <= row; });
}

std::optional<PageEntry> PageDirectory::dictionary_page() {
  page(0);
  return dictionary_;
}

PageHeader PageDirectory::header(const PageEntry& page, Buffer<char>& bytes) {
  if (has_offset_index_) return read_header(page.offset, page.offset + page.bytes, bytes);
  const size_t start = page.index == 0 ? 0 : header_ends_[page.index - 1];
  bytes.clear();
  bytes.append(&headers_[start], header_ends_[page.index] - start);
  return parse_page_header(view(bytes));
}

}  // namespace pq
