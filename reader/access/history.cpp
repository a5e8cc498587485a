#include "reader/access/history.h"

namespace pq {
namespace {

// Queries of any further kinds share one history.
constexpr size_t max_histories = 256;
constexpr size_t no_column = SIZE_MAX;

}  // namespace

History& Histories::classify(Filters& filters) {
  extract_key(filters, key_);
  size_t first_filtered = filters.empty() ? no_column : filters[0].column;
  while (true) {
    for (History& history : histories_) {
      if (history.first_filtered == first_filtered && history.key == key_) return history;
    }
    if (histories_.size() < max_histories || first_filtered == no_column) break;
    key_.clear();
    first_filtered = no_column;
  }
  return histories_.emplace_back(key_, first_filtered, budget_);
}

void Histories::end_statement() {
  for (History& history : histories_) history.index.end_statement();
}

}  // namespace pq
