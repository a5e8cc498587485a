#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "reader/scan/batch.h"
#include "reader/scan/snapshot.h"

namespace pq {

/// A field as it is stored: a leaf's values, JSON for any other, and NULL if `field` is null.
ColumnSource stored_source(const Field* field);

/// Calls `visit`, on this thread, for batches that hold every row of a file in order.
void read_columns(std::shared_ptr<const ParquetFile> file, std::vector<ColumnSource> sources,
                  const std::function<void(const Batch&)>& visit);

}  // namespace pq
