#include "reader/dataset/table_options.h"

#include "reader/base/text.h"

namespace pq {

std::string TableOptions::column_name(std::string_view stored_name) const {
  // The fields of a struct follow its new name, unless they have one of their own.
  const Rename* closest = nullptr;
  for (const Rename& rename : renames) {
    const size_t length = rename.from.size();
    const bool applies =
        equal_ignoring_case(stored_name.substr(0, length), rename.from) &&
        (length == stored_name.size() || (structs_as_columns && stored_name[length] == '.'));
    if (applies && (closest == nullptr || length > closest->from.size())) closest = &rename;
  }
  if (closest == nullptr) return std::string(stored_name);
  return closest->to + std::string(stored_name.substr(closest->from.size()));
}

}  // namespace pq
