#pragma once

#include "reader/lake/lake_log.h"

namespace pq::hudi {

/// The timeline in a Hudi table's `.hoodie`. A version is an instant. Nothing is read yet.
std::unique_ptr<LakeLog> open_log(std::shared_ptr<const TableFolder> folder,
                                  std::optional<int64_t> instant);

}  // namespace pq::hudi
