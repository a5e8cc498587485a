#include "reader/access/spill/vector_bytes.h"

namespace pq {
namespace {

template <class T>
void write_buffer(const Buffer<T>& buffer, Buffer<char>& out) {
  const uint64_t size = buffer.size();
  out.append(reinterpret_cast<const char*>(&size), sizeof size);
  out.append(reinterpret_cast<const char*>(buffer.data()), size * sizeof(T));
}

template <class T>
void read_buffer(ByteCursor& in, Buffer<T>& buffer) {
  const std::string_view bytes = in.take(in.little_endian<uint64_t>(), sizeof(T));
  buffer.resize(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(buffer.data()), bytes.size());
}

}  // namespace

void write_vector(const Vector& values, Buffer<char>& out) {
  out.push_back(static_cast<char>(values.kind));
  out.push_back(static_cast<char>(values.has_embedded_nul));
  write_buffer(values.words, out);
  write_buffer(values.kinds, out);
  write_buffer(values.heap, out);
}

void read_vector(ByteCursor& in, Vector& values) {
  values.reset(static_cast<Kind>(in.byte()));
  values.has_embedded_nul = in.byte() != 0;
  read_buffer(in, values.words);
  read_buffer(in, values.kinds);
  read_buffer(in, values.heap);
}

}  // namespace pq
