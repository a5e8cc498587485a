#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "reader/access/order/row_sort.h"
#include "reader/base/interrupt.h"

namespace pq {

/// The positions of the first `count` of the request's rows that come, in `order`, after
/// `after`.
///
/// Only the keys are read. Row groups and pages are taken best bound first, and those that cannot
/// beat the rows found so far are never opened. The order must end with the position.
Ranges find_top_rows(const std::shared_ptr<const Table>& table, const ScanRequest& request,
                     std::span<const SortKey> order, size_t count,
                     const std::optional<SortPlace>& after, const Interrupt& interrupt);

}  // namespace pq
