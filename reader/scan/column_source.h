#pragma once

// Where a column's values come from, under a table's options. Every kind of table builds its
// sources here. `declared` is null for a column that takes its values as they are.

#include <string_view>

#include "reader/scan/snapshot.h"

namespace pq {

/// A leaf, or a nested field whose leaves are assembled into one value.
ColumnSource field_source(const Field& field, const MappingOptions& options,
                          const DeclaredType* declared = nullptr);

/// One value for all rows of a file. If it does not convert, only the queries that read it fail,
/// with an error that names `file` and `column`.
ColumnSource constant_source(const Value& value, const MappingOptions& options,
                             const DeclaredType* declared, std::string_view file,
                             std::string_view column);

}  // namespace pq
