#pragma once

#include <cstdint>
#include <string_view>

#include "reader/base/byte_cursor.h"

namespace pq::hfile {

struct ProtobufField {
  uint64_t id = 0;
  uint64_t number = 0;     ///< Of a varint.
  std::string_view bytes;  ///< Of any other type.
};

/// Calls `on_field` for each field of a protobuf message.
template <class OnField>
void read_protobuf(std::string_view message, const char* subject, const OnField& on_field) {
  enum WireType : uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };
  ByteCursor in(message, subject);
  while (!in.at_end()) {
    const uint64_t tag = in.varint();
    ProtobufField field;
    field.id = tag >> 3;
    switch (tag & 7) {
      case varint:
        field.number = in.varint();
        break;
      case fixed64:
        field.bytes = in.take(8);
        break;
      case delimited:
        field.bytes = in.take(in.varint());
        break;
      case fixed32:
        field.bytes = in.take(4);
        break;
      default:
        corrupt(subject, " holds a field of unknown type");
    }
    on_field(field);
  }
}

}  // namespace pq::hfile
