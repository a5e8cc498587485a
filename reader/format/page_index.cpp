#include "reader/format/page_index.h"

#include "reader/format/thrift.h"

namespace pq {
namespace {

using Field = ThriftReader::Field;

}  // namespace

std::vector<PageLocation> parse_offset_index(std::string_view bytes) {
  ThriftReader in(bytes, "an offset index");
  std::vector<PageLocation> pages;
  in.read_struct({}, [&](Field field) {
    if (field.id != 1) return in.skip(field);
    in.read_list(field, [&](Field element) {
      PageLocation page;
      in.read_struct(element, [&](Field f) {
        switch (f.id) {
          case 1:
            in.read(f, page.offset);
            break;
          case 2:
            in.read(f, page.bytes);
            break;
          case 3:
            in.read(f, page.first_row);
            break;
          default:
            in.skip(f);
        }
      });
      if (page.offset < 0 || page.bytes < 0 || page.first_row < 0) {
        corrupt("an offset index holds an incomplete page location");
      }
      pages.push_back(page);
    });
  });
  return pages;
}

ColumnIndex parse_column_index(std::string_view bytes) {
  ThriftReader in(bytes, "a column index");
  ColumnIndex out;
  in.read_struct({}, [&](Field f) {
    switch (f.id) {
      case 1:
        in.read(f, out.null_pages);
        break;
      case 2:
        in.read(f, out.min_values);
        break;
      case 3:
        in.read(f, out.max_values);
        break;
      case 5:
        in.read(f, out.null_counts);
        break;
      case 8:
        in.read(f, out.nan_counts);
        break;
      default:
        in.skip(f);
    }
  });
  return out;
}

}  // namespace pq
