#include "reader/base/vector.h"

#include <cstring>

#include "reader/base/error.h"

namespace pq {
namespace {

size_t count_nuls(const char* bytes, size_t size) {
  size_t total = 0;
  while (size != 0) {
    // A one-byte counter lets the compiler keep a whole register of them.
    const size_t stretch = std::min<size_t>(size, 240);
    uint8_t count = 0;
    for (size_t i = 0; i < stretch; ++i)
      count = static_cast<uint8_t>(count + (bytes[i] == 0 ? 1 : 0));
    total += count;
    bytes += stretch;
    size -= stretch;
  }
  return total;
}

}  // namespace

void Vector::reset(Kind new_kind) {
  kind = new_kind;
  words.clear();
  kinds.clear();
  heap.clear();
  borrowed = nullptr;
  has_embedded_nul = false;
  codes.clear();
  dictionary.reset();
  has_null_codes = false;
}

void Vector::note_kinds(size_t added, Kind new_kind, std::span<const Kind> row_kinds) {
  if (added == 0) return;
  const size_t earlier = words.size() - added;
  if (earlier == 0) kind = new_kind;
  if (!row_kinds.empty() || !kinds.empty() || new_kind != kind) {
    kinds.resize(earlier, kind);
    if (row_kinds.empty()) {
      kinds.resize(words.size(), new_kind);
    } else {
      kinds.append(row_kinds.data(), added);
    }
  }
  if (new_kind != kind && new_kind != Kind::null) {
    kind = kind == Kind::null ? new_kind : Kind::mixed;
  }
}

size_t Vector::extend_heap(size_t bytes) {
  const size_t offset = heap.size();
  if (offset + bytes > PackedBytes::max_offset) {
    fail(ErrorKind::limit, "a batch of values exceeds the limit of 8 GiB");
  }
  heap.extend(bytes);
  return offset;
}

void Vector::append(const Value& value) {
  int64_t word = value.word;
  if (has_bytes(value.kind)) {
    const size_t length = value.bytes.size();
    const size_t offset = extend_heap(length + 1);
    value.bytes.copy(&heap[offset], length);
    heap[offset + length] = 0;
    has_embedded_nul = has_embedded_nul || value.bytes.find('\0') != std::string_view::npos;
    word = PackedBytes::pack(offset, length);
  }
  words.push_back(word);
  if (value.kind != kind || !kinds.empty()) note_kinds(1, value.kind);
}

// Copies what the last `added` words refer to in `source` into the heap.
void Vector::adopt_bytes(const char* source, size_t added) {
  constexpr size_t short_length = 48;
  int64_t* packed = words.end() - added;
  size_t total = added;
  for (size_t i = 0; i < added; ++i) total += PackedBytes::length(packed[i]);
  const size_t start = extend_heap(total);
  char* target = heap.data();
  size_t offset = start;
  for (size_t i = 0; i < added; ++i) {
    const size_t length = PackedBytes::length(packed[i]);
    const char* bytes = source + PackedBytes::offset(packed[i]);
    // Both sides are padded, and a copy of constant size needs no call.
    if (length <= short_length) {
      std::memcpy(target + offset, bytes, short_length);
    } else {
      std::memcpy(target + offset, bytes, length);
    }
    target[offset + length] = 0;
    packed[i] = PackedBytes::pack(offset, length);
    offset += length + 1;
  }
  has_embedded_nul = has_embedded_nul || count_nuls(target + start, total) != added;
}

void Vector::append(const Vector& source) {
  if (source.dictionary && (size() == 0 || dictionary == source.dictionary)) {
    kind = source.kind;
    dictionary = source.dictionary;
    has_null_codes = has_null_codes || source.has_null_codes;
    codes.append(source.codes.data(), source.codes.size());
    return;
  }
  flatten();
  const size_t count = source.size();
  if (source.dictionary) {
    gather(*source.dictionary, source.codes, source.has_null_codes);
  } else if (source.kind == Kind::mixed || (has_bytes(source.kind) && source.base() == nullptr)) {
    for (size_t row = 0; row < count; ++row) append(source.at(row));
  } else {
    words.append(source.words.data(), count);
    note_kinds(count, source.kind, source.kinds);
    if (has_bytes(source.kind)) adopt_bytes(source.base(), count);
  }
}

void Vector::gather(const Vector& source, std::span<const uint32_t> rows, bool may_be_null) {
  if (source.kind == Kind::mixed || (has_bytes(source.kind) && source.base() == nullptr)) {
    for (const uint32_t row : rows) append(source.at(row));
    return;
  }
  const size_t count = rows.size();
  const int64_t* from = source.words.data();
  int64_t* to = words.extend(count);
  for (size_t i = 0; i < count; ++i) to[i] = from[rows[i]];
  note_kinds(count, source.kind);
  if (may_be_null && !source.kinds.empty()) {
    kinds.resize(words.size(), source.kind);
    const Kind* from_kinds = source.kinds.data();
    Kind* to_kinds = kinds.end() - count;
    for (size_t i = 0; i < count; ++i) to_kinds[i] = from_kinds[rows[i]];
  }
  if (has_bytes(source.kind)) adopt_bytes(source.base(), count);
}

void Vector::flatten() {
  if (!dictionary) return;
  const std::shared_ptr<const Vector> entries = std::move(dictionary);
  gather(*entries, codes, has_null_codes);
  codes.clear();
  has_null_codes = false;
}

size_t Vector::used_bytes() const {
  return words.size() * sizeof(int64_t) + kinds.size() + heap.size() +
         codes.size() * sizeof(uint32_t);
}

size_t Vector::allocated_bytes() const {
  return words.allocated_bytes() + kinds.allocated_bytes() + heap.allocated_bytes() +
         codes.allocated_bytes();
}

}  // namespace pq
