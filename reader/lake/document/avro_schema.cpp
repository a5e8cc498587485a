#include "reader/lake/document/avro_schema.h"

#include <algorithm>
#include <array>

#include "reader/base/error.h"

namespace pq {
namespace {

using Avro = AvroType::Form;

// In the order of `Form`.
constexpr std::array<std::string_view, 13> form_names = {
    "null",   "boolean", "int",  "long",  "float", "double", "bytes",
    "string", "fixed",   "enum", "array", "map",   "record"};

std::string full_name(std::string_view name, std::string_view space) {
  if (space.empty() || name.find('.') != std::string_view::npos) return std::string(name);
  return concat(space, ".", name);
}

}  // namespace

AvroSchema::AvroSchema(std::string_view json) : json_(json) { root_ = &resolve(json_.root(), ""); }

const AvroType& AvroSchema::resolve(Datum schema, std::string_view space) {
  if (schema.is_string()) return resolve_name(schema.text(), space, {});
  if (schema.is_object()) {
    const Datum type = schema["type"];
    return type.is_string() ? resolve_name(type.text(), space, schema) : resolve(type, space);
  }
  AvroType& choice = types_.emplace_back();
  choice.form = Avro::choice;
  for (const Datum branch : schema.required()) {
    const AvroType& type = resolve(branch, space);
    if (type.form == Avro::choice) corrupt("its Avro schema has a union within a union");
    choice.members.emplace_back().type = &type;
  }
  return choice;
}

const AvroType& AvroSchema::resolve_name(std::string_view name, std::string_view space,
                                         Datum definition) {
  const auto* known = std::find(form_names.begin(), form_names.end(), name);
  const auto form = static_cast<Avro>(known - form_names.begin());
  // Spark names a decimal's type `fixed`, so a bare word may be a name though it is also a form.
  if (known == form_names.end() || (form >= Avro::fixed && definition.is_null())) {
    auto found = named_.find(full_name(name, space));
    if (found == named_.end()) found = named_.find(std::string(name));
    if (found == named_.end()) corrupt("its Avro schema has the unknown type ", quote(name));
    return *found->second;
  }
  AvroType& type = types_.emplace_back();
  type.form = form;
  type.definition = definition;
  if (form == Avro::array || form == Avro::map) {
    const AvroType& item = resolve(definition[form == Avro::array ? "items" : "values"], space);
    type.members.emplace_back().type = &item;
  } else if (form >= Avro::fixed) {
    define_named(type, space);
  }
  return type;
}

void AvroSchema::define_named(AvroType& type, std::string_view space) {
  const Datum definition = type.definition;
  const std::string name =
      full_name(definition["name"].text_or(""), definition["namespace"].text_or(space));
  named_[name] = &type;
  if (type.form == Avro::fixed) {
    type.fixed_size = definition["size"].count();
  } else if (type.form == Avro::enumeration) {
    for (const Datum symbol : definition["symbols"]) {
      type.members.emplace_back().name = symbol.text();
    }
  } else {
    const size_t dot = name.rfind('.');
    const std::string inner_space = name.substr(0, dot == std::string::npos ? 0 : dot);
    for (const Datum field : definition["fields"].required()) {
      const AvroType& field_type = resolve(field["type"], inner_space);
      type.members.push_back({field["name"].text(), &field_type, field});
    }
  }
}

}  // namespace pq
