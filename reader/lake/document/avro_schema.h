#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "reader/lake/document/json.h"

namespace pq {

struct AvroType {
  enum class Form : uint8_t {
    null,
    boolean,
    int32,
    int64,
    float32,
    float64,
    bytes,
    string,
    fixed,
    enumeration,
    array,
    map,
    record,
    choice  ///< A union.
  };

  struct Member {
    std::string_view name;
    const AvroType* type = nullptr;
    Datum definition;  ///< Of a record's field.
  };

  Form form = Form::null;
  /// A record's fields, a union's branches, an enum's symbols, or the one type of all items.
  std::vector<Member> members;
  size_t fixed_size = 0;
  /// The JSON object, where there is one, for attributes such as `logicalType`.
  Datum definition;
};

/// An Avro schema. A record may contain itself, so whoever walks the types must limit the depth.
class AvroSchema {
 public:
  explicit AvroSchema(std::string_view json);

  const AvroType& root() const { return *root_; }

 private:
  const AvroType& resolve(Datum schema, std::string_view space);
  const AvroType& resolve_name(std::string_view name, std::string_view space, Datum definition);
  void define_named(AvroType& type, std::string_view space);

  Json json_;
  std::deque<AvroType> types_;
  std::map<std::string, const AvroType*> named_;
  const AvroType* root_ = nullptr;
};

}  // namespace pq
