#include "reader/access/lookup/index_probe.h"

#include <algorithm>

#include "reader/access/lookup/block_search.h"

namespace pq {

IndexProbe::IndexProbe(History& history, std::optional<Ranges> rows, Filters filters,
                       BlockCache& cache, bool is_counted)
    : history_(history),
      index_(history.index.rows()),
      fingerprint_(Fingerprints::of(hash_of_only_key(filters, history.key))),
      rows_(std::move(rows)),
      filters_(std::move(filters)),
      cache_(cache),
      is_yet_to_count_(is_counted) {
  const Predicate& on_key = filters_[0].predicate;
  if (on_key.is_plain() &&
      index_->fingerprints().is_exact_for(on_key.values.intervals()[0].low.view())) {
    certain_filters_ = 1;
  }
}

bool IndexProbe::next(Batch& batch) {
  constexpr size_t max_batch_rows = 2048;
  if (batch_rows_ == 0) return false;
  batch.reset();
  Buffer<int64_t>& found = batch.positions.words;
  while (found.empty() && batch_rows_ != 0) {
    if (batch_rows_ == max_batch_rows) cache_.interrupt().check();
    if (const uint64_t cost = index_->find(fingerprint_, previous_, batch_rows_, found);
        cost != 0) {
      history_.cost->add(cost);
    }
    if (std::exchange(is_yet_to_count_, false)) count_probe(cache_.table(), !found.empty());
    if (!found.empty()) previous_ = static_cast<uint32_t>(found.back());
    // EXISTS wants one row, and a join all of them.
    batch_rows_ = found.size() < batch_rows_ ? 0 : std::min(batch_rows_ * 4, max_batch_rows);
    if (rows_) {
      const int64_t* end = std::remove_if(found.begin(), found.end(), [&](int64_t position) {
        return !rows_->contains(static_cast<uint64_t>(position));
      });
      found.resize(static_cast<size_t>(end - found.begin()));
    }
    keep_passing(std::span(filters_).subspan(certain_filters_), cache_, found);
  }
  batch.rows = found.size();
  return batch.rows != 0;
}

}  // namespace pq
