#include "reader/format/column_chunk.h"

namespace pq {
namespace {

using Field = ThriftReader::Field;

void read_encodings(ThriftReader& in, Field field, ColumnChunk& out) {
  in.read_list(field, [&](Field element) {
    int32_t number = 0;
    if (in.read(element, number) && number >= 0 && number < 32) out.encodings |= 1U << number;
  });
}

void read_encoding_stats(ThriftReader& in, Field field, ColumnChunk& out) {
  in.read_list(field, [&](Field element) {
    PageType type = PageType::data;
    Encoding encoding = Encoding::plain;
    int32_t count = 1;
    in.read_struct(element, [&](Field f) {
      switch (f.id) {
        case 1:
          in.read(f, type);
          break;
        case 2:
          in.read(f, encoding);
          break;
        case 3:
          in.read(f, count);
          break;
        default:
          in.skip(f);
      }
    });
    if (type == PageType::dictionary || count == 0) return;
    out.only_dictionary_pages =
        out.only_dictionary_pages.value_or(true) && uses_dictionary(encoding);
  });
}

void read_metadata(ThriftReader& in, Field field, ColumnChunk& out) {
  in.read_struct(field, [&](Field f) {
    out.has_metadata = true;
    switch (f.id) {
      case 1:
        in.read(f, out.type);
        break;
      case 2:
        read_encodings(in, f, out);
        break;
      case 4:
        in.read(f, out.codec);
        break;
      case 5:
        in.read(f, out.num_values);
        break;
      case 6:
        in.read(f, out.uncompressed_bytes);
        break;
      case 7:
        in.read(f, out.compressed_bytes);
        break;
      case 9:
        in.read(f, out.data_page_offset);
        break;
      case 11:
        in.read(f, out.dictionary_page_offset);
        break;
      case 12:
        read_statistics(in, f, out.statistics);
        break;
      case 13:
        read_encoding_stats(in, f, out);
        break;
      case 14:
        in.read(f, out.bloom_filter.offset);
        break;
      case 15:
        in.read(f, out.bloom_filter.length);
        break;
      default:
        in.skip(f);
    }
  });
}

}  // namespace

ColumnChunk parse_column_chunk(std::string_view bytes) {
  ThriftReader in(bytes, "the footer");
  ColumnChunk out;
  in.read_struct({}, [&](Field f) {
    switch (f.id) {
      case 1:
        in.read(f, out.file_path);
        break;
      case 3:
        read_metadata(in, f, out);
        break;
      case 4:
        in.read(f, out.offset_index.offset);
        break;
      case 5:
        in.read(f, out.offset_index.length);
        break;
      case 6:
        in.read(f, out.column_index.offset);
        break;
      case 7:
        in.read(f, out.column_index.length);
        break;
      case 8:  // crypto_metadata
      case 9:  // encrypted_column_metadata
        out.is_encrypted = true;
        in.skip(f);
        break;
      default:
        in.skip(f);
    }
  });
  return out;
}

}  // namespace pq
