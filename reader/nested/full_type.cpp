#include "reader/nested/full_type.h"

#include "reader/base/error.h"
#include "reader/nested/shape.h"

namespace pq {
namespace {

std::string describe(const Shape& shape) {
  using Form = Shape::Form;
  if (shape.form == Form::leaf) return shape.field->type.describe();
  if (shape.form == Form::variant) return "VARIANT";
  std::string text = shape.form == Form::list  ? "LIST<"
                     : shape.form == Form::map ? "MAP<"
                                               : "STRUCT<";
  const char* separator = "";
  for (const Shape& child : shape.children) {
    text += concat(std::exchange(separator, ", "), child.key, child.key.empty() ? "" : " ",
                   describe(child));
  }
  return text + ">";
}

}  // namespace

std::string full_type(const Field& field) {
  try {
    return describe(Shape::of(field));
  } catch (const Error&) {
    return field.describe();  // It holds a variant whose layout is damaged.
  }
}

}  // namespace pq
