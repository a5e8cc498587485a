#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "reader/format/thrift.h"

namespace pq {

/// What a writer claims about a chunk or a page. `filter/trust.h` decides what to believe.
/// The bounds point into the bytes that were parsed.
struct Statistics {
  std::optional<std::string_view> min;
  std::optional<std::string_view> max;
  std::optional<std::string_view> deprecated_min;
  std::optional<std::string_view> deprecated_max;
  std::optional<int64_t> null_count;
  std::optional<int64_t> nan_count;
  std::optional<int64_t> distinct_count;
  std::optional<bool> is_min_exact;
  std::optional<bool> is_max_exact;
};

inline void read_statistics(ThriftReader& in, ThriftReader::Field field, Statistics& out) {
  in.read_struct(field, [&](ThriftReader::Field f) {
    switch (f.id) {
      case 1:
        in.read(f, out.deprecated_max);
        break;
      case 2:
        in.read(f, out.deprecated_min);
        break;
      case 3:
        in.read(f, out.null_count);
        break;
      case 4:
        in.read(f, out.distinct_count);
        break;
      case 5:
        in.read(f, out.max);
        break;
      case 6:
        in.read(f, out.min);
        break;
      case 7:
        in.read(f, out.is_max_exact);
        break;
      case 8:
        in.read(f, out.is_min_exact);
        break;
      case 9:
        in.read(f, out.nan_count);
        break;
      default:
        in.skip(f);
    }
  });
}

}  // namespace pq
