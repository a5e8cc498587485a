#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "reader/base/byte_cursor.h"

namespace pq {

/// Reads Thrift's compact protocol straight into the caller's structures.
///
/// As in Thrift itself, a field that has an unexpected type is skipped and its target left alone.
class ThriftReader {
 public:
  enum class Type : uint8_t {
    stop,
    bool_true,
    bool_false,
    i8,
    i16,
    i32,
    i64,
    real,
    binary,
    list,
    set,
    map,
    structure,
    uuid
  };

  /// A struct's field, or a list's element (whose `id` is 0).
  struct Field {
    int id = 0;
    Type type = Type::structure;
  };

  ThriftReader(std::string_view bytes, const char* subject) : in_(bytes, subject) {}

  const char* position() const { return in_.position(); }

  /// Calls `on_field` for each field of a struct. It must `read` or `skip` the field.
  template <class OnField>
  void read_struct(Field field, const OnField& on_field) {
    if (field.type != Type::structure) return skip(field);
    for (Field next = next_field(0); next.type != Type::stop; next = next_field(next.id)) {
      on_field(next);
    }
  }

  /// Calls `on_element` for each element of a list. It must `read` or `skip` the element.
  template <class OnElement>
  void read_list(Field field, const OnElement& on_element) {
    if (field.type != Type::list && field.type != Type::set) return skip(field);
    const ListHeader list = list_header();
    for (uint64_t i = 0; i < list.size; ++i) {
      // In a list, a boolean is a byte of its own.
      const bool is_bool = list.type == Type::bool_true || list.type == Type::bool_false;
      on_element(Field{0, !is_bool          ? list.type
                          : in_.byte() == 1 ? Type::bool_true
                                            : Type::bool_false});
    }
  }

  /// Each returns whether the field had the target's type.
  bool read(Field field, bool& target);
  bool read(Field field, int64_t& target);
  bool read(Field field, int32_t& target);
  bool read(Field field, std::string_view& target);

  template <class Enum>
    requires std::is_enum_v<Enum>
  bool read(Field field, Enum& target) {
    int32_t number = 0;
    if (!read(field, number)) return false;
    target = static_cast<Enum>(number);
    return true;
  }

  template <class T>
  void read(Field field, std::optional<T>& target) {
    T value{};
    if (read(field, value)) target = value;
  }

  template <class T>
  void read(Field field, std::vector<T>& target) {
    read_list(field, [&](Field element) {
      T value{};
      if (read(element, value)) target.push_back(value);
    });
  }

  /// The id of the field that a union holds, whose content is skipped; 0 if it holds none.
  int read_union_tag(Field field);

  void skip(Field field) { skip(field.type, 0); }

 private:
  struct ListHeader {
    uint64_t size;
    Type type;
  };

  Field next_field(int previous_id) {
    const uint8_t header = in_.byte();
    const auto type = static_cast<Type>(header & 15);
    if (type == Type::stop) return {0, type};
    const int delta = header >> 4;
    return {static_cast<int16_t>(delta != 0 ? previous_id + delta : in_.zigzag()), type};
  }

  ListHeader list_header();
  void skip(Type type, int depth);
  void skip_element(Type type, int depth);

  ByteCursor in_;
};

}  // namespace pq
