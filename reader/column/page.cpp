#include "reader/column/page.h"

#include "reader/base/limits.h"

namespace pq {

Page read_page(const ChunkSource& source, Codec codec, const PageEntry& entry) {
  if (static_cast<uint64_t>(entry.bytes) > max_page_bytes + max_footer_bytes) {
    fail(ErrorKind::limit, "a page of ", entry.bytes, " bytes exceeds the limit of 1 GiB");
  }
  Buffer<char> raw;
  source.read(entry.offset, entry.bytes, raw);
  Page page;
  page.header = parse_page_header(view(raw));
  page.header.statistics = {};
  const PageHeader& header = page.header;
  if (header.header_bytes + header.compressed_bytes > raw.size()) {
    corrupt("the offset index cuts short the page at offset ", entry.offset,
            "; statistics=off reads without it");
  }
  const std::string_view stored = view(raw).substr(header.header_bytes, header.compressed_bytes);
  if (header.crc && crc32(stored) != *header.crc) {
    corrupt("the page at offset ", entry.offset, " fails its checksum");
  }
  source.stats->pages_read.add(1);
  if (codec == Codec::uncompressed || !header.is_compressed) {
    page.buffer = std::move(raw);
    page.body = stored;
    return page;
  }
  const size_t level_bytes = header.repetition_bytes + header.definition_bytes;
  if (level_bytes != 0) page.buffer.append(stored.data(), level_bytes);
  decompress(codec, stored.substr(level_bytes), header.uncompressed_bytes - level_bytes,
             page.buffer);
  page.body = view(page.buffer);
  return page;
}

}  // namespace pq
