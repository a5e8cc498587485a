#include "reader/access/table_access.h"

#include <algorithm>

#include "reader/access/order/ordered_scan.h"
#include "reader/access/window_scan.h"
#include "reader/scan/scan.h"

namespace pq {

uint64_t TableAccess::skip_by_position(Query& query, uint64_t count) const {
  const bool is_by_position = query.order.empty() || query.order[0].column == SortKey::by_position;
  if (!query.filters.empty() || !is_by_position) return count;
  const Ranges rows = query.rows.intersect(Range{0, table_->rows()});
  const bool is_backward = !query.order.empty() && query.order[0].descending;
  query.rows = is_backward ? rows.subtract(rows.drop(rows.count() - std::min(count, rows.count())))
                           : rows.drop(count);
  if (query.limit) *query.limit -= std::min(*query.limit, count);
  return 0;
}

void TableAccess::rehearse(Query query, const Interrupt& interrupt) {
  // The top rows of an order are all read before the first is delivered.
  if (query.limit && !query.order.empty()) return;
  // A statement that is run again and again must not pay for a scan each time.
  if (lookup_.is_recurring(query)) return;
  uint64_t effort = 0;
  Ranges rows = prune_row_groups(*table_, query.filters, query.rows, effort);
  Scan scan(table_, {std::move(rows), query.filters, query.columns, {}, false, nullptr}, interrupt);
  Batch batch;
  for (uint64_t seen = 0; seen < query.limit.value_or(UINT64_MAX) && scan.next(batch);
       seen += batch.rows) {
    interrupt.check();
  }
}

std::unique_ptr<BatchSource> TableAccess::open(Query query, const Interrupt& interrupt) {
  // No two rows share a position, so later keys mean nothing; and ties go by position anyway.
  std::vector<SortKey>& order = query.order;
  const auto by_position = std::find_if(order.begin(), order.end(), [](const SortKey& key) {
    return key.column == SortKey::by_position;
  });
  if (by_position != order.end())
    order.erase(by_position + (by_position->descending ? 1 : 0), order.end());

  Lookup::Outcome outcome = lookup_.open(query, interrupt);
  if (outcome.source) {
    return order.empty() ? std::move(outcome.source)
                         : sort_probe(*outcome.source, order, cache_, interrupt);
  }
  if (!order.empty()) {
    query.effort = std::move(outcome.effort);
    return std::make_unique<OrderedScan>(table_, std::move(query), budget_, cache_, interrupt);
  }
  ScanRequest request = {std::move(query.rows),
                         std::move(query.filters),
                         {},
                         std::move(query.columns),
                         true,
                         std::move(outcome.effort),
                         query.limit};
  if ((query.offset != 0 || query.limit) && request.filters.empty()) {
    return std::make_unique<WindowScan>(table_, std::move(request), query.offset, interrupt);
  }
  return std::make_unique<Scan>(table_, std::move(request), interrupt);
}

}  // namespace pq
