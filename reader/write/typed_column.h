#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "reader/base/vector.h"
#include "reader/types/leaf_type.h"

namespace pq {

/// One column of a row group in the stored form of its type, ready to be encoded.
struct TypedColumn {
  LeafType type;
  Buffer<uint32_t> levels;  ///< For each row, 1 if it has a value and 0 if it is NULL.
  Buffer<int64_t>
      words;  ///< For each value: an integer, a real's bits, or a `PackedBytes` of `base`.
  const char* base = nullptr;

  bool has_bytes() const {
    return type.physical.type == PhysicalType::byte_array ||
           type.physical.type == PhysicalType::fixed_len_byte_array;
  }

  std::string_view bytes(int64_t word) const {
    return {base + PackedBytes::offset(word), PackedBytes::length(word)};
  }

  /// A value's size in PLAIN encoding, counting a byte for a boolean.
  size_t plain_size(int64_t word) const {
    switch (type.physical.type) {
      case PhysicalType::boolean:
        return 1;
      case PhysicalType::int32:
      case PhysicalType::float32:
        return 4;
      case PhysicalType::byte_array:
        return 4 + PackedBytes::length(word);
      case PhysicalType::fixed_len_byte_array:
        return type.physical.length;
      default:
        return 8;
    }
  }

  /// Appends `values`, which are some of `words`, in PLAIN encoding.
  void append_plain(std::span<const int64_t> values, Buffer<char>& out) const;

  /// One value as bounds hold it and bloom filters hash it: PLAIN, with no length before it.
  /// The result may point into `scratch`.
  std::string_view bare_bytes(int64_t word, Buffer<char>& scratch) const;
};

}  // namespace pq
