#include "reader/dataset/column_names.h"

#include <algorithm>

namespace pq {
namespace {

// A column that keeps its name comes before one that is given the same.
void rename_columns(std::vector<std::string>& names, const TableOptions& options) {
  UniqueNames unique;
  std::vector<std::string*> renamed;
  for (std::string& name : names) {
    if (options.column_name(name) == name) {
      unique.take(name);
    } else {
      renamed.push_back(&name);
    }
  }
  for (std::string* name : renamed) *name = unique.take(options.column_name(*name));
}

}  // namespace

std::string printable_name(std::string_view name) {
  std::string out;
  while (!name.empty()) {
    const size_t length = name[0] != 0 ? utf8_sequence_length(name) : 0;
    out += length != 0 ? name.substr(0, length) : "\xEF\xBF\xBD";
    name.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

std::vector<std::string> column_names(std::vector<std::string> names, const TableOptions& options) {
  UniqueNames unique;
  for (size_t i = 0; i < names.size(); ++i) {
    names[i] = unique.take(names[i].empty() ? concat("column_", i + 1) : printable_name(names[i]));
  }
  if (!options.renames.empty()) rename_columns(names, options);
  return names;
}

std::string UniqueNames::take(const std::string& wanted) {
  const auto [entry, is_new] = last_suffix_.try_emplace(ascii_lower(wanted), 1);
  if (is_new) return wanted;
  size_t& suffix = entry->second;
  while (true) {
    std::string name = concat(wanted, "_", ++suffix);
    if (last_suffix_.try_emplace(ascii_lower(name), 1).second) return name;
  }
}

}  // namespace pq
