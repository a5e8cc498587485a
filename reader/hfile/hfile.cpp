#include "reader/hfile/hfile.h"

#include "reader/hfile/protobuf.h"

namespace pq::hfile {

HFile::HFile(FileEntry entry, size_t cache_bytes, ScanStats& stats,
             std::shared_ptr<const File> source)
    : entry_(std::move(entry)), stats_(stats), file_(std::move(source)), blocks_(cache_bytes) {
  located([&] { return quote(entry_.path); },
          [&] {
            if (!file_) file_ = entry_.open();
            trailer_ = Trailer::read(*file_);
            // The data index, the meta index and the file info follow one another.
            RawBlock root = read(trailer_.load_on_open_offset, 0, magic::root_index);
            meta_index_ =
                parse_root_index(read(root.offset + root.stored_bytes, 0, magic::root_index),
                                 trailer_.meta_index_count, IndexOf::meta);
            root_index_ = std::make_shared<Block>(
                parse_root_index(std::move(root), trailer_.data_index_count, IndexOf::data));
            if (root_index_->entries.empty() && trailer_.entry_count != 0) {
              corrupt("it counts ", trailer_.entry_count, " entries, and its index has none");
            }
            load_file_info();
          });
}

RawBlock HFile::read(uint64_t offset, uint64_t size_hint, std::string_view expected) {
  if (!file_) file_ = entry_.open();
  return read_block(*file_, trailer_.codec, offset, size_hint, expected);
}

// "PBUF", then a message of pairs after its length.
void HFile::load_file_info() {
  constexpr const char* subject = "the file info";
  const RawBlock block = read(trailer_.file_info_offset, 0, magic::file_info);
  ByteCursor in(view(block.body), subject);
  if (in.take(4) != "PBUF") corrupt(subject, " is not in protobuf format");
  read_protobuf(in.take(in.varint()), subject, [&](const ProtobufField& pair) {
    if (pair.id != 1) return;
    Info& info = file_info_.emplace_back();
    read_protobuf(pair.bytes, subject, [&](const ProtobufField& field) {
      if (field.id == 1) info.name = field.bytes;
      if (field.id == 2) info.value = field.bytes;
    });
  });
  layout_.has_tags = file_info("hfile.MAX_TAGS_LEN").has_value();
  layout_.has_version = file_info("KEY_VALUE_VERSION") == std::string_view("\0\0\0\1", 4);
}

std::optional<std::string_view> HFile::file_info(std::string_view name) const {
  for (const Info& info : file_info_) {
    if (info.name == name) return info.value;
  }
  return std::nullopt;
}

std::string HFile::meta_block(const Block::Entry& entry) {
  return located(
      [&] { return concat(quote(entry_.path), ", meta block ", quote(entry.key)); },
      [&] {
        return std::string(view(read(entry.child_offset, entry.child_bytes, magic::meta).body));
      });
}

std::shared_ptr<const Block> HFile::child(const Block::Entry& entry, size_t child_depth,
                                          bool keep) {
  // With the depth in the key, a damaged index cannot have one block taken for two types.
  const uint64_t key = std::min(entry.child_offset, entry_.size) * 128 + child_depth;
  if (auto cached = blocks_.find(key)) return cached;
  const bool is_data = child_depth == depth();
  auto block = located(
      [&] { return quote(entry_.path); },
      [&] {
        const std::string_view expected = is_data                      ? magic::data
                                          : child_depth + 1 == depth() ? magic::leaf_index
                                                                       : magic::intermediate_index;
        RawBlock raw = read(entry.child_offset, entry.child_bytes, expected);
        stats_.pages_read.add(1);
        stats_.bytes_read.add(raw.stored_bytes);
        return std::make_shared<const Block>(is_data ? parse_data_block(std::move(raw), layout_)
                                                     : parse_inner_index(std::move(raw)));
      });
  if (keep || !is_data) blocks_.put(key, block, block->allocated_bytes());
  return block;
}

}  // namespace pq::hfile
