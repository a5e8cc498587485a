#pragma once

#include "reader/lake/table_folder.h"

namespace pq::iceberg {

/// The table's current metadata file, as far as its folder tells without a catalog: the one that
/// `version-hint.text` leads to, or else the one with the highest version.
FileEntry find_metadata_file(const TableFolder& folder);

}  // namespace pq::iceberg
