#include "reader/hfile/trailer.h"

#include <array>

#include "reader/base/limits.h"
#include "reader/hfile/protobuf.h"

namespace pq::hfile {
namespace {

constexpr std::string_view trailer_magic = "TRABLK\"$";
constexpr const char* subject = "the trailer";

[[noreturn]] void explain_bad_trailer(const File& file, std::string_view tail) {
  // Other versions have trailers of other sizes, and end with their number all the same.
  if (tail.size() >= 4 && tail.find(trailer_magic) != std::string_view::npos) {
    const uint64_t major = ByteCursor(tail.substr(tail.size() - 3), subject).big_endian(3);
    if (major != 3 && major != 0 && major < 256) {
      fail(ErrorKind::unsupported, "HFile version ", major, " is not supported; only version 3 is");
    }
  }
  Buffer<char> head;
  file.read(0, std::min<uint64_t>(file.size(), 8), head);
  if (view(head).starts_with("DATABLK") || view(head) == "IDXROOT2" || view(head) == "METABLKc") {
    fail(ErrorKind::corrupt, "the file is truncated, or still being written: it has no trailer");
  }
  fail(ErrorKind::corrupt, "not an HFile: it has no trailer");
}

Codec codec_of(uint64_t number) {
  constexpr std::array names = {"LZO", "GZ", "NONE", "SNAPPY", "LZ4", "BZIP2", "ZSTD"};
  if (number == 1) return Codec::gzip;
  if (number == 2) return Codec::uncompressed;
  fail(ErrorKind::unsupported, "compression with ",
       number < names.size() ? names[number] : concat("codec ", number),
       " is not supported in an HFile; only gzip is");
}

}  // namespace

Trailer Trailer::read(const File& file) {
  if (file.size() == 0) fail(ErrorKind::corrupt, "the file is empty");
  Buffer<char> bytes;
  const uint64_t length = std::min(file.size(), size);
  file.read(file.size() - length, length, bytes);
  const std::string_view tail = view(bytes);
  if (length < size || !tail.starts_with(trailer_magic) ||
      !tail.ends_with(std::string_view("\0\0\3", 3))) {
    explain_bad_trailer(file, tail);
  }
  Trailer out;
  out.major_version = 3;
  out.minor_version = static_cast<uint8_t>(tail[size - 4]);
  ByteCursor in(tail.substr(trailer_magic.size()), subject);
  read_protobuf(in.take(in.varint()), subject, [&](const ProtobufField& field) {
    switch (field.id) {
      case 1:
        out.file_info_offset = field.number;
        break;
      case 2:
        out.load_on_open_offset = field.number;
        break;
      case 3:
        out.uncompressed_index_bytes = field.number;
        break;
      case 4:
        out.total_uncompressed_bytes = field.number;
        break;
      case 5:
        out.data_index_count = field.number;
        break;
      case 6:
        out.meta_index_count = field.number;
        break;
      case 7:
        out.entry_count = field.number;
        break;
      case 8:
        out.index_levels = field.number;
        break;
      case 9:
        out.first_data_block_offset = field.number;
        break;
      case 10:
        out.last_data_block_offset = field.number;
        break;
      case 11:
        out.comparator = field.bytes;
        break;
      case 12:
        out.codec = codec_of(field.number);
        break;
      case 13:
        if (field.bytes.empty()) break;
        fail(ErrorKind::unsupported, "the file is encrypted, which is not supported");
      default:
        break;
    }
  });
  if (out.index_levels > max_nesting) {
    fail(ErrorKind::limit, "the index exceeds the limit of ", max_nesting, " levels of nesting");
  }
  return out;
}

}  // namespace pq::hfile
