#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "reader/base/text.h"
#include "reader/dataset/table_options.h"
#include "reader/scan/snapshot.h"

namespace pq {

/// SQL has no way to write a NUL in a name, and hosts expect names to be UTF-8.
std::string printable_name(std::string_view name);

/// The SQL names of columns with these stored names: printable, renamed, and unique.
std::vector<std::string> column_names(std::vector<std::string> names, const TableOptions& options);

/// Hands out names that differ even when ASCII case is ignored.
class UniqueNames {
 public:
  std::string take(const std::string& wanted);

 private:
  std::unordered_map<std::string, size_t> last_suffix_;
};

/// Finds columns by name, ignoring ASCII case.
class ColumnFinder {
 public:
  explicit ColumnFinder(std::span<const TableColumn> columns = {}) {
    for (size_t i = 0; i < columns.size(); ++i) add(columns[i].name, i);
  }

  void add(std::string_view name, size_t index) { indexes_.emplace(ascii_lower(name), index); }

  /// Files mostly agree, so `hint` mostly spares the look-up.
  std::optional<size_t> find(std::string_view name, std::span<const TableColumn> columns,
                             size_t hint = SIZE_MAX) const {
    if (hint < columns.size() && columns[hint].name == name) return hint;
    const auto found = indexes_.find(ascii_lower(name));
    return found != indexes_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  std::unordered_map<std::string, size_t> indexes_;
};

}  // namespace pq
