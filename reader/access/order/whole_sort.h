#pragma once

#include <memory>

#include "reader/access/order/sort_job.h"
#include "reader/scan/batch.h"

namespace pq {

/// All of the job's rows in order, but for the first `skipped`, from one pass over the table. What
/// does not fit the memory is sorted in runs, which are spilled and merged. Null if that is needed
/// and there is no room to spill. The order must end with the position.
std::unique_ptr<BatchSource> sort_whole(SortJob& job, uint64_t skipped);

}  // namespace pq
