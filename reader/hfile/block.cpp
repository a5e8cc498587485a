#include "reader/hfile/block.h"

#include <algorithm>

#include "reader/base/byte_cursor.h"
#include "reader/base/limits.h"
#include "reader/codec/crc32c.h"

namespace pq::hfile {
namespace {

constexpr uint64_t header_bytes = 33;

enum class ChecksumType : uint8_t { none, crc32, crc32c };

void verify_checksums(ChecksumType type, uint64_t stretch, std::string_view covered,
                      std::string_view checksums, uint64_t offset) {
  if (type == ChecksumType::none) return;
  if (type > ChecksumType::crc32c || stretch == 0) {
    corrupt("the block at offset ", offset, " has an unknown kind of checksum");
  }
  ByteCursor expected(checksums, "a block's list of checksums");
  for (uint64_t start = 0; start < covered.size(); start += stretch) {
    const std::string_view part = covered.substr(start, stretch);
    if ((type == ChecksumType::crc32 ? crc32(part) : crc32c(part)) != expected.big_endian(4)) {
      corrupt("the block at offset ", offset, " fails its checksum");
    }
  }
}

// Hadoop's VLong: a small number is its first byte; otherwise that gives the sign and the length.
uint64_t read_vlong(ByteCursor& in) {
  const auto first = in.little_endian<int8_t>();
  if (first >= -112) return static_cast<uint64_t>(int64_t{first});
  const bool is_negative = first < -120;
  const uint64_t number =
      in.big_endian(static_cast<size_t>(is_negative ? -120 - first : -112 - first));
  return is_negative ? ~number : number;
}

// An HBase key is a 2-byte length, the row key, and a suffix that ends with the cell's type.
std::string_view row_key(std::string_view hbase_key) {
  ByteCursor in(hbase_key, "a key");
  return in.take(in.big_endian(2));
}

void set_index_key(std::string_view hbase_key, Block::Entry& entry) {
  constexpr size_t least_suffix = 10;
  entry.key = row_key(hbase_key);
  // HBase gives this type to the keys that it invents between two different rows.
  entry.separates =
      hbase_key.size() >= 2 + entry.key.size() + least_suffix && hbase_key.back() == '\xFF';
}

Block::Entry read_child(ByteCursor& in) {
  Block::Entry entry;
  entry.child_offset = in.big_endian(8);
  entry.child_bytes = static_cast<uint32_t>(in.big_endian(4));
  return entry;
}

Block checked(Block block) {
  const auto by_key = [](const Block::Entry& a, const Block::Entry& b) { return a.key < b.key; };
  if (!std::is_sorted(block.entries.begin(), block.entries.end(), by_key)) {
    corrupt("the keys of the block at offset ", block.offset, " are out of order");
  }
  return block;
}

}  // namespace

RawBlock read_block(const File& file, Codec codec, uint64_t offset, uint64_t size_hint,
                    std::string_view expected) {
  Buffer<char> bytes;
  const uint64_t left = file.size() - std::min(offset, file.size());
  file.read(offset, std::max(header_bytes, std::min({size_hint, left, uint64_t{mib}})), bytes);
  ByteCursor header(view(bytes), "a block's header");
  const std::string_view found = header.take(8);
  if (found == "DATABLKE" && expected == magic::data) {
    fail(ErrorKind::unsupported, "encoded data blocks are not supported");
  }
  if (found != expected) corrupt("the block at offset ", offset, " is not of the expected type");
  const uint64_t stored_bytes = header_bytes + header.big_endian(4);
  const uint64_t uncompressed_bytes = header.big_endian(4);
  header.take(8);
  const auto checksum_type = static_cast<ChecksumType>(header.byte());
  const uint64_t bytes_per_checksum = header.big_endian(4);
  const uint64_t data_end = header.big_endian(4);
  if (const uint64_t size = std::max(stored_bytes, uncompressed_bytes); size > max_page_bytes) {
    fail(ErrorKind::limit, "a block of ", size, " bytes exceeds the limit of 1 GiB");
  }
  if (data_end < header_bytes || data_end > stored_bytes) {
    corrupt("the sizes of the block at offset ", offset, " disagree");
  }
  if (stored_bytes > bytes.size()) file.read(offset, stored_bytes, bytes);
  file.verify_unchanged();
  const std::string_view covered = view(bytes).substr(0, data_end);
  verify_checksums(checksum_type, bytes_per_checksum, covered,
                   view(bytes).substr(data_end, stored_bytes - data_end), offset);
  RawBlock block = {offset, stored_bytes, {}};
  decompress(codec, covered.substr(header_bytes), uncompressed_bytes, block.body);
  return block;
}

// Each cell: the key's length (4), the value's (4), the key, the value.
Block parse_data_block(RawBlock raw, CellLayout layout) {
  Block block = {raw.offset, std::move(raw.body), {}};
  ByteCursor in(view(block.bytes), "a data block");
  while (!in.at_end()) {
    const uint64_t key_bytes = in.big_endian(4);
    const uint64_t value_bytes = in.big_endian(4);
    Block::Entry entry;
    entry.key = row_key(in.take(key_bytes));
    entry.value = in.take(value_bytes);
    if (layout.has_tags) in.take(in.big_endian(2));
    if (layout.has_version) read_vlong(in);
    if (block.entries.empty()) {
      // Cells tend to be alike in size.
      block.entries.reserve(block.bytes.size() / (block.bytes.size() - in.remaining()) + 1);
    }
    block.entries.push_back(entry);
  }
  if (block.entries.empty()) corrupt("the data block at offset ", block.offset, " has no cells");
  return checked(std::move(block));
}

// A count (4), where each entry starts and the last ends (4 each), then the entries.
Block parse_inner_index(RawBlock raw) {
  Block block = {raw.offset, std::move(raw.body), {}};
  ByteCursor in(view(block.bytes), "an index block");
  const uint64_t count = in.big_endian(4);
  ByteCursor ends(in.take(count + 1, 4), in.subject());
  for (uint64_t start = ends.big_endian(4); !ends.at_end();) {
    const uint64_t end = ends.big_endian(4);
    ByteCursor item(in.take(end - std::exchange(start, end)), in.subject());
    Block::Entry& entry = block.entries.emplace_back(read_child(item));
    set_index_key(item.rest(), entry);
  }
  if (count == 0) corrupt("the index block at offset ", block.offset, " has no entries");
  return checked(std::move(block));
}

// Each entry: the child's offset (8) and size (4), then a key after its length.
Block parse_root_index(RawBlock raw, uint64_t count, IndexOf target) {
  Block block = {raw.offset, std::move(raw.body), {}};
  ByteCursor in(view(block.bytes), "the root index");
  for (uint64_t i = 0; i < count; ++i) {
    Block::Entry& entry = block.entries.emplace_back(read_child(in));
    entry.key = in.take(read_vlong(in));
    if (target == IndexOf::data) set_index_key(entry.key, entry);
  }
  return target == IndexOf::data ? checked(std::move(block)) : std::move(block);
}

}  // namespace pq::hfile
