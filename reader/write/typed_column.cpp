#include "reader/write/typed_column.h"

#include "reader/write/rle_encoder.h"

namespace pq {
namespace {

template <class T>
void append_raw(T value, Buffer<char>& out) {
  std::memcpy(out.extend(sizeof value), &value, sizeof value);
}

}  // namespace

void TypedColumn::append_plain(std::span<const int64_t> values, Buffer<char>& out) const {
  switch (type.physical.type) {
    case PhysicalType::boolean: {
      Buffer<uint32_t> bits;
      for (const int64_t word : values) bits.push_back(static_cast<uint32_t>(word));
      return pack_bits(bits, 1, out);
    }
    case PhysicalType::int32:
      for (const int64_t word : values) append_raw(static_cast<int32_t>(word), out);
      return;
    case PhysicalType::float32:
      for (const int64_t word : values)
        append_raw(static_cast<float>(std::bit_cast<double>(word)), out);
      return;
    case PhysicalType::byte_array:
    case PhysicalType::fixed_len_byte_array:
      for (const int64_t word : values) {
        const std::string_view value = bytes(word);
        if (type.physical.type == PhysicalType::byte_array)
          append_raw(static_cast<uint32_t>(value.size()), out);
        out.append(value.data(), value.size());
      }
      return;
    default:
      return out.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }
}

std::string_view TypedColumn::bare_bytes(int64_t word, Buffer<char>& scratch) const {
  if (has_bytes()) return bytes(word);
  scratch.clear();
  append_plain({&word, 1}, scratch);
  return view(scratch);
}

}  // namespace pq
