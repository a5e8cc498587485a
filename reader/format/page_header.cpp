#include "reader/format/page_header.h"

#include "reader/base/limits.h"

namespace pq {
namespace {

using Field = ThriftReader::Field;

size_t read_size(ThriftReader& in, Field field) {
  int32_t size = -1;
  in.read(field, size);
  if (size < 0) corrupt("a page header holds a negative size or count");
  return static_cast<size_t>(size);
}

void read_data_header(ThriftReader& in, Field field, PageHeader& out) {
  in.read_struct(field, [&](Field f) {
    switch (f.id) {
      case 1:
        out.num_values = read_size(in, f);
        break;
      case 2:
        in.read(f, out.encoding);
        break;
      case 3:
        in.read(f, out.definition_encoding);
        break;
      case 4:
        in.read(f, out.repetition_encoding);
        break;
      case 5:
        read_statistics(in, f, out.statistics);
        break;
      default:
        in.skip(f);
    }
  });
}

void read_dictionary_header(ThriftReader& in, Field field, PageHeader& out) {
  in.read_struct(field, [&](Field f) {
    switch (f.id) {
      case 1:
        out.num_values = read_size(in, f);
        break;
      case 2:
        in.read(f, out.encoding);
        break;
      default:
        in.skip(f);
    }
  });
}

void read_data_v2_header(ThriftReader& in, Field field, PageHeader& out) {
  in.read_struct(field, [&](Field f) {
    switch (f.id) {
      case 1:
        out.num_values = read_size(in, f);
        break;
      case 4:
        in.read(f, out.encoding);
        break;
      case 5:
        out.definition_bytes = read_size(in, f);
        break;
      case 6:
        out.repetition_bytes = read_size(in, f);
        break;
      case 7:
        in.read(f, out.is_compressed);
        break;
      case 8:
        read_statistics(in, f, out.statistics);
        break;
      default:
        in.skip(f);
    }
  });
}

}  // namespace

PageHeader parse_page_header(std::string_view bytes) {
  ThriftReader in(bytes, "a page header");
  PageHeader out;
  std::optional<PageType> type;
  std::optional<PageType> described;
  std::optional<size_t> compressed;
  std::optional<size_t> uncompressed;
  in.read_struct({}, [&](Field f) {
    switch (f.id) {
      case 1:
        in.read(f, type);
        break;
      case 2:
        uncompressed = read_size(in, f);
        break;
      case 3:
        compressed = read_size(in, f);
        break;
      case 4:
        if (int64_t crc = 0; in.read(f, crc)) out.crc = static_cast<uint32_t>(crc);
        break;
      case 5:
        described = PageType::data;
        read_data_header(in, f, out);
        break;
      case 7:
        described = PageType::dictionary;
        read_dictionary_header(in, f, out);
        break;
      case 8:
        described = PageType::data_v2;
        read_data_v2_header(in, f, out);
        break;
      default:
        in.skip(f);
    }
  });
  if (!type || !compressed || !uncompressed) corrupt("a page header lacks its type or sizes");
  out.type = *type;
  if ((out.is_data() || type == PageType::dictionary) && described != type) {
    corrupt("a page header does not describe its page");
  }
  out.compressed_bytes = *compressed;
  out.uncompressed_bytes = *uncompressed;
  if (const size_t size = std::max(*compressed, *uncompressed); size > max_page_bytes) {
    fail(ErrorKind::limit, "a page of ", size, " bytes exceeds the limit of 1 GiB");
  }
  if (out.definition_bytes + out.repetition_bytes > std::min(*compressed, *uncompressed)) {
    corrupt("a page's levels are larger than the page");
  }
  out.header_bytes = static_cast<size_t>(in.position() - bytes.data());
  return out;
}

}  // namespace pq
