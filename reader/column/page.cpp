#include "reader/column/page.h"

#include "reader/base/limits.h"
#include "reader/format/writer.h"

namespace pq {

StoredPage::StoredPage(const ChunkSource& source, const PageEntry& entry, size_t first_read_bytes)
    : source_(source), entry_(entry) {
  const auto size = static_cast<size_t>(entry.bytes);
  if (size > max_page_bytes + max_footer_bytes) {
    fail(ErrorKind::limit, "a page of ", entry.bytes, " bytes exceeds the limit of 1 GiB");
  }
  read_up_to(std::min(first_read_bytes, size));
  try {
    header_ = parse_page_header(view(bytes_));
  } catch (const Error&) {
    // The header may only be longer than the first read.
    read_up_to(size);
    header_ = parse_page_header(view(bytes_));
  }
  header_.statistics = {};
  // Parquet.jl computes no checksum, and stores 0 in its place.
  if (header_.crc == 0 && Writer(source.file->footer().created_by()).is("Parquet.jl")) {
    header_.crc.reset();
  }
  if (header_.header_bytes + header_.compressed_bytes > size) {
    corrupt("the offset index cuts short the page at offset ", entry.offset,
            "; statistics=off reads without it");
  }
}

// Reading the first few bytes again costs less than copying the rest behind them.
void StoredPage::read_up_to(size_t end) {
  if (end > bytes_.size()) source_.read(entry_.offset, static_cast<int64_t>(end), bytes_);
}

std::string_view StoredPage::checked_body(size_t count) {
  // A checksum covers the whole page.
  read_up_to(header_.header_bytes + (header_.crc ? header_.compressed_bytes : count));
  const std::string_view body = view(bytes_).substr(header_.header_bytes, header_.compressed_bytes);
  if (header_.crc && crc32(body) != *header_.crc) {
    corrupt("the page at offset ", entry_.offset, " fails its checksum");
  }
  source_.stats->pages_read.add(1);
  return body.substr(0, count);
}

Page StoredPage::decompress(Codec codec) && {
  const std::string_view stored = checked_body(header_.compressed_bytes);
  Page page;
  page.header = header_;
  if (codec == Codec::uncompressed || !header_.is_compressed) {
    page.buffer = std::move(bytes_);
    page.body = stored;
    return page;
  }
  const size_t level_bytes = header_.repetition_bytes + header_.definition_bytes;
  if (level_bytes != 0) page.buffer.append(stored.data(), level_bytes);
  pq::decompress(codec, stored.substr(level_bytes), header_.uncompressed_bytes - level_bytes,
                 page.buffer);
  page.body = view(page.buffer);
  return page;
}

Page StoredPage::decompress_start(Codec codec, size_t wanted_bytes) && {
  const size_t input_bytes =
      input_for_start(codec, header_.compressed_bytes, header_.uncompressed_bytes, wanted_bytes);
  if (input_bytes == header_.compressed_bytes) return std::move(*this).decompress(codec);
  Page page;
  page.header = header_;
  pq::decompress_start(codec, checked_body(input_bytes), header_.uncompressed_bytes, wanted_bytes,
                       page.buffer);
  page.body = view(page.buffer);
  return page;
}

}  // namespace pq
