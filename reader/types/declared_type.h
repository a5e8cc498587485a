#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reader/types/mapping_options.h"
#include "reader/types/sql_type.h"

namespace pq {

/// Up to this many digits, a decimal's unscaled value fits 64 bits.
inline constexpr int max_narrow_precision = 18;

/// The most digits that a declared decimal may have: those of Arrow's widest.
inline constexpr int max_declared_precision = 76;

/// A type that a user or a table's own schema gives to a column, whatever its files store.
struct DeclaredType {
  SqlType type = SqlType::text;  ///< Of its column, where no option says otherwise.
  int precision = 0;             ///< Of a decimal; 0 for every other type.
  int scale = 0;

  static DeclaredType decimal(int precision, int scale);

  bool is_decimal() const { return precision != 0; }

  /// The type of its column, which `timestamps=` and `decimals=` can change.
  SqlType column_type(const MappingOptions& options) const;

  /// As in `DATE` or `DECIMAL(10,2)`.
  std::string name() const;

  bool operator==(const DeclaredType&) const = default;
};

struct DeclaredColumn {
  std::string name;
  DeclaredType type;

  bool operator==(const DeclaredColumn&) const = default;
};

/// The type that `name` spells in any case, or empty. It also takes DATETIME, and the two-word
/// types that columns are declared with, such as `DATE TEXT`.
std::optional<DeclaredType> parse_declared_type(std::string_view name);

/// A list such as `a INTEGER, "b c" DECIMAL(10,2)`. Throws if it is malformed or repeats a name.
std::vector<DeclaredColumn> parse_declared_columns(std::string_view list);

/// The type that `columns` give to `name`, ignoring ASCII case; null if they give none.
const DeclaredType* find_declared_type(std::span<const DeclaredColumn> columns,
                                       std::string_view name);

}  // namespace pq
