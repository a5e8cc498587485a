#include "reader/access/table_access.h"

#include <algorithm>

#include "reader/access/order/ordered_scan.h"
#include "reader/access/window_scan.h"
#include "reader/scan/scan.h"

namespace pq {

uint64_t TableAccess::skip_by_position(Query& query) const {
  const uint64_t count = query.skipped;
  const bool is_by_position = query.order.empty() || query.order[0].column == SortKey::by_position;
  if (count == 0 || !query.filters.empty() || !is_by_position) return count;
  const Ranges rows = query.rows.subtract(table_->deleted());
  const bool is_backward = !query.order.empty() && query.order[0].descending;
  query.rows = is_backward ? rows.subtract(rows.drop(rows.count() - std::min(count, rows.count())))
                           : rows.drop(count);
  if (query.limit) *query.limit -= std::min(*query.limit, count);
  return count - std::min(count, rows.count());
}

void TableAccess::release_files() {
  cache_.release_file();
  lone_file_.reset();
}

TableAccess::Opened TableAccess::open(Query query) {
  query.rows = query.rowids ? table_->positions_of(*query.rowids) : Ranges({0, table_->rows()});
  const uint64_t unskipped = skip_by_position(query);
  return {.source = open_source(std::move(query)), .unskipped = unskipped};
}

std::unique_ptr<BatchSource> TableAccess::open_source(Query query) {
  // No two rows share a position, so later keys mean nothing; and ties go by position anyway.
  std::vector<SortKey>& order = query.order;
  const auto by_position = std::find_if(order.begin(), order.end(), [](const SortKey& key) {
    return key.column == SortKey::by_position;
  });
  if (by_position != order.end())
    order.erase(by_position + (by_position->descending ? 1 : 0), order.end());

  Lookup::Outcome outcome = lookup_.open(query, interrupt_);
  // A query survives the replacement or removal of a table's only file.
  if (!lone_file_ && table_->files().size() == 1 && table_->rows() != 0 &&
      (!outcome.source || query.is_repeated)) {
    lone_file_ = table_->file_of(table_->groups()[0]).pin();
  }
  if (outcome.source) {
    return order.empty() ? std::move(outcome.source)
                         : sort_probe(*outcome.source, order, cache_, interrupt_);
  }
  if (!order.empty()) {
    query.effort = std::move(outcome.effort);
    return std::make_unique<OrderedScan>(table_, std::move(query), *budget_, cache_, interrupt_);
  }
  ScanRequest request = {.rows = std::move(query.rows),
                         .filters = std::move(query.filters),
                         .columns = std::move(query.columns),
                         .counts_pruning = query.is_counted,
                         .effort = std::move(outcome.effort),
                         .limit = query.limit};
  if ((query.offset != 0 || query.limit) && request.filters.empty()) {
    return std::make_unique<WindowScan>(table_, std::move(request), query.offset, interrupt_);
  }
  return std::make_unique<Scan>(table_, std::move(request), interrupt_);
}

}  // namespace pq
