#include "reader/nested/shape.h"

#include <algorithm>

#include "reader/base/error.h"
#include "reader/nested/json_writer.h"

namespace pq {
namespace {

using Form = Shape::Form;

Shape make(Form form, const Field& field) {
  Shape shape;
  shape.form = form;
  shape.field = &field;
  shape.present_level = field.definition_level;
  return shape;
}

Shape keyed(Shape shape, std::string_view name) {
  shape.set_key(name);
  return shape;
}

// The one child of a LIST or MAP group, if the group is laid out as they must be.
const Field* repeated_child(const Field& field) {
  if (field.children.size() != 1 || field.leaf_count == 0) return nullptr;
  return field.children[0]->is_repeated() ? field.children[0] : nullptr;
}

// The specification's rules for lists written before the three-level layout was agreed.
bool is_element_itself(const Field& repeated) {
  return repeated.is_leaf || repeated.children.size() != 1 || repeated.children[0]->is_repeated() ||
         repeated.name == "array" || repeated.name == concat(repeated.parent->name, "_tuple");
}

[[noreturn]] void bad_variant(const Field& field, const char* problem) {
  corrupt("variant field ", quote(field.path()), " ", problem);
}

bool is_binary_leaf(const Field* field) {
  return field->is_leaf && !field->is_repeated() &&
         field->type.physical.type == PhysicalType::byte_array &&
         has_bytes(field->type.stored_kind());
}

bool can_be_shredded(const LeafType& type) {
  switch (type.meaning) {
    case Meaning::uint32:
    case Meaning::uint64:
    case Meaning::float16:
    case Meaning::int96:
    case Meaning::json:
    case Meaning::interval:
    case Meaning::opaque:
      return false;
    case Meaning::binary:
      return type.physical.type == PhysicalType::byte_array;
    default:
      return true;
  }
}

enum class Level : uint8_t { root, inner };

Shape shredded_shape(const Field& group, Level level = Level::inner);

Shape typed_value_shape(const Field& typed) {
  if (typed.is_repeated() || typed.leaf_count == 0) bad_variant(typed, "has an invalid layout");
  if (typed.is_leaf) {
    if (!can_be_shredded(typed.type)) bad_variant(typed, "has a type that cannot be shredded");
    return make(Form::leaf, typed);
  }
  if (typed.is_struct()) {
    // A variant's fields come in order of name, shredded or not.
    std::vector<const Field*> fields = typed.children;
    std::sort(fields.begin(), fields.end(),
              [](const Field* a, const Field* b) { return a->name < b->name; });
    Shape object = make(Form::object, typed);
    for (const Field* field : fields) {
      object.children.push_back(keyed(shredded_shape(*field), field->name));
    }
    return object;
  }
  Shape list = make(Form::list, typed);
  list.repeated = repeated_child(typed);
  if (typed.annotation() != Annotation::list || list.repeated == nullptr ||
      list.repeated->children.size() != 1) {
    bad_variant(typed, "is neither an object nor a three-level list");
  }
  list.children.push_back(shredded_shape(*list.repeated->children[0]));
  return list;
}

Shape shredded_shape(const Field& group, Level level) {
  Shape shape = make(Form::shredded, group);
  const bool is_root = level == Level::root;
  const Field* typed = group.child("typed_value");
  shape.binary = group.child("value");
  const size_t known =
      static_cast<size_t>(typed != nullptr) + static_cast<size_t>(shape.binary != nullptr);
  if (known == 0 || known + static_cast<size_t>(is_root) != group.children.size() ||
      (!is_root && group.is_repeated()) ||
      (shape.binary != nullptr && !is_binary_leaf(shape.binary))) {
    bad_variant(group, "must hold a binary value, a typed_value or both");
  }
  if (typed != nullptr) shape.children.push_back(typed_value_shape(*typed));
  return shape;
}

// The shape of one occurrence of the field, whether or not it repeats.
Shape single_shape(const Field& field) {
  if (field.is_leaf) return make(Form::leaf, field);
  if (field.annotation() == Annotation::variant) return Shape::of_variant(field);
  const Field* repeated = field.is_struct() ? nullptr : repeated_child(field);
  if (repeated == nullptr) {
    Shape object = make(Form::object, field);
    for (const Field* child : field.children) {
      object.children.push_back(keyed(Shape::of(*child), child->name));
    }
    return object;
  }
  Shape shape = make(Form::list, field);
  shape.repeated = repeated;
  const size_t fields = repeated->children.size();
  if (field.annotation() == Annotation::list) {
    shape.children.push_back(is_element_itself(*repeated) ? single_shape(*repeated)
                                                          : Shape::of(*repeated->children[0]));
  } else if (fields == 1 || fields == 2) {
    // A map with no value field is a list of its keys.
    if (fields == 2) shape.form = Form::map;
    for (const Field* child : repeated->children) shape.children.push_back(Shape::of(*child));
  } else {
    shape.children.push_back(single_shape(*repeated));
  }
  return shape;
}

}  // namespace

Shape Shape::of_variant(const Field& field) {
  Shape shape = make(Form::variant, field);
  shape.binary = field.child("metadata");
  if (shape.binary == nullptr || !is_binary_leaf(shape.binary)) {
    bad_variant(field, "lacks its binary metadata");
  }
  shape.children.push_back(shredded_shape(field, Level::root));
  return shape;
}

Shape Shape::of(const Field& field) {
  if (!field.is_repeated() || field.leaf_count == 0) return single_shape(field);
  Shape list = make(Form::list, field);
  list.present_level = field.parent->definition_level;
  list.repeated = &field;
  list.children.push_back(single_shape(field));
  return list;
}

void Shape::set_key(std::string_view name) {
  JsonWriter writer;
  writer.string(name);
  writer.raw(':');
  key = writer.text();
}

}  // namespace pq
