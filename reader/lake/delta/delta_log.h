#pragma once

#include "reader/lake/lake_log.h"

namespace pq::delta {

/// The log in a Delta Lake table's `_delta_log`. Nothing is read yet.
std::unique_ptr<LakeLog> open_log(std::shared_ptr<const TableFolder> folder,
                                  std::optional<int64_t> version);

}  // namespace pq::delta
