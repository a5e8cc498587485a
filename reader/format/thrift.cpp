#include "reader/format/thrift.h"

#include "reader/base/limits.h"

namespace pq {

bool ThriftReader::read(Field field, bool& target) {
  if (field.type != Type::bool_true && field.type != Type::bool_false) {
    skip(field);
    return false;
  }
  target = field.type == Type::bool_true;
  return true;
}

bool ThriftReader::read(Field field, int64_t& target) {
  if (field.type < Type::i8 || field.type > Type::i64) {
    skip(field);
    return false;
  }
  target = field.type == Type::i8 ? static_cast<int8_t>(in_.byte()) : in_.zigzag();
  return true;
}

bool ThriftReader::read(Field field, int32_t& target) {
  int64_t wide = 0;
  if (!read(field, wide)) return false;
  target = static_cast<int32_t>(wide);
  if (target != wide) corrupt(in_.subject(), " holds ", wide, " in a 32-bit field");
  return true;
}

bool ThriftReader::read(Field field, std::string_view& target) {
  if (field.type != Type::binary) {
    skip(field);
    return false;
  }
  target = in_.take(in_.varint());
  return true;
}

int ThriftReader::read_union_tag(Field field) {
  int tag = 0;
  read_struct(field, [&](Field member) {
    tag = member.id;
    skip(member);
  });
  return tag;
}

ThriftReader::ListHeader ThriftReader::list_header() {
  const uint8_t header = in_.byte();
  const uint64_t size = header >> 4 == 15 ? in_.varint() : header >> 4;
  if (size > in_.remaining()) {
    corrupt(in_.subject(), " claims a list of ", size, " items in ", in_.remaining(), " bytes");
  }
  return {size, static_cast<Type>(header & 15)};
}

void ThriftReader::skip_element(Type type, int depth) {
  if (type == Type::bool_true || type == Type::bool_false) {
    in_.byte();
  } else {
    skip(type, depth);
  }
}

void ThriftReader::skip(Type type, int depth) {
  if (depth > max_nesting) {
    fail(ErrorKind::limit, in_.subject(), " exceeds the limit of ", max_nesting,
         " levels of nesting");
  }
  switch (type) {
    case Type::bool_true:
    case Type::bool_false:
      return;
    case Type::i8:
      in_.byte();
      return;
    case Type::i16:
    case Type::i32:
    case Type::i64:
      in_.varint();
      return;
    case Type::real:
      in_.take(8);
      return;
    case Type::uuid:
      in_.take(16);
      return;
    case Type::binary:
      in_.take(in_.varint());
      return;
    case Type::list:
    case Type::set: {
      const ListHeader list = list_header();
      for (uint64_t i = 0; i < list.size; ++i) skip_element(list.type, depth + 1);
      return;
    }
    case Type::map: {
      const uint64_t size = in_.varint();
      const uint8_t types = size != 0 ? in_.byte() : 0;
      for (uint64_t i = 0; i < size; ++i) {
        skip_element(static_cast<Type>(types >> 4), depth + 1);
        skip_element(static_cast<Type>(types & 15), depth + 1);
      }
      return;
    }
    case Type::structure:
      for (Field field = next_field(0); field.type != Type::stop; field = next_field(0)) {
        // Most of a wide footer is integers, which are not worth a call each.
        if (field.type >= Type::i16 && field.type <= Type::i64) {
          in_.varint();
        } else {
          skip(field.type, depth + 1);
        }
      }
      return;
    case Type::stop:
      break;
  }
  corrupt(in_.subject(), " holds a field of unknown Thrift type ", static_cast<int>(type));
}

}  // namespace pq
