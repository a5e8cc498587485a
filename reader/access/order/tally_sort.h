#pragma once

#include <memory>

#include "reader/access/order/sort_job.h"
#include "reader/scan/batch.h"

namespace pq {

/// The job's keys in order, but for the first `skipped`, through a `KeyTally`. Its batches lack
/// positions. Null if the keys turn out not to suit a tally. The order must end with the position.
std::unique_ptr<BatchSource> sort_by_tally(SortJob& job, uint64_t skipped);

}  // namespace pq
