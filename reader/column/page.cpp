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

std::shared_ptr<const Vector> decode_dictionary(Page page, const LeafType& type) {
  const PageHeader& header = page.header;
  if (header.type != PageType::dictionary) corrupt("a page needs a dictionary that is not there");
  if (header.encoding != Encoding::plain && header.encoding != Encoding::plain_dictionary) {
    fail(ErrorKind::unsupported, "encoding ", name_of(header.encoding),
         " is not supported for a dictionary");
  }
  const size_t count = header.num_values;
  const size_t least_bits = type.physical.type == PhysicalType::boolean
                                ? 1
                                : 8 * std::max<size_t>(type.physical.width(), 1);
  if (count > page.body.size() * 8 / least_bits) corrupt("the dictionary ends early");

  auto entries = std::make_shared<Vector>();
  const bool is_words_already =
      (type.physical.type == PhysicalType::int64 || type.physical.type == PhysicalType::float64) &&
      page.body.data() == page.buffer.data();
  if (is_words_already) {
    entries->words = Buffer<int64_t>::adopt(std::move(page.buffer), count);
  } else {
    entries->words.reserve(count + 1);
    make_decoder(Encoding::plain, type.physical, page.body)->read(count, *entries);
  }
  type.to_stored_form(*entries);
  if (has_bytes(entries->kind)) {
    entries->heap = std::move(page.buffer);  // Which `borrowed` points into.
  } else {
    entries->borrowed = nullptr;
  }
  entries->words.push_back(0);
  entries->kinds.resize(count + 1, entries->kind);
  entries->kinds.back() = Kind::null;
  return entries;
}

}  // namespace pq
