#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reader/base/ranges.h"
#include "reader/lake/document/datum.h"
#include "reader/lake/table_folder.h"

namespace pq::delta {

/// Where a file's deletion vector is kept: in the log itself, or in a file with others.
struct VectorDescriptor {
  std::string storage;  ///< `i` for inline, `u` for a file named by a UUID, `p` for one by a path.
  std::string path_or_inline;
  std::optional<int64_t> offset;
  uint64_t size = 0;
  uint64_t cardinality = 0;

  /// Empty for null.
  static std::optional<VectorDescriptor> from(Datum descriptor);

  /// With a file's path, this is what a `remove` action must match.
  std::string unique_id() const;

  /// Errors name the vector's file or, if it has none, `data_path`.
  Ranges read(const TableFolder& folder, const std::string& data_path) const;
};

}  // namespace pq::delta
