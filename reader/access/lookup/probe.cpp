#include "reader/access/lookup/probe.h"

#include <algorithm>

#include "reader/filter/kernels.h"

namespace pq {
namespace {

bool passes(std::span<const ColumnFilter> filters, uint64_t position, BlockCache& cache) {
  std::string scratch;
  return std::all_of(filters.begin(), filters.end(), [&](const ColumnFilter& filter) {
    return filter.predicate.matches(cache.value(filter.column, position, scratch));
  });
}

}  // namespace

bool ChainProbe::next(Batch& batch) {
  if (next_ == ChainIndex::end) return false;
  batch.reset();
  Buffer<int64_t>& found = batch.positions.words;
  for (size_t seen = 1; next_ != ChainIndex::end && found.size() < batch_rows_; ++seen) {
    if (seen % 256 == 0) interrupt_.check();
    if (rows_.contains(next_) && !cache_.table().deleted().contains(next_) &&
        passes(filters_, next_, cache_))
      found.push_back(next_);
    next_ = index_.next(next_);
  }
  // EXISTS wants one row, and a join all of them.
  batch_rows_ = std::min<size_t>(batch_rows_ * 4, 2048);
  batch.rows = found.size();
  return batch.rows != 0;
}

void BlockProbe::test_each(const Block& block, Range rows, Buffer<int64_t>& found) {
  const Predicate& predicate = filters_[0].predicate;
  const Vector& all = block.values();
  const size_t first = rows.begin - block.rows().begin;
  const size_t count = rows.size();
  if (!matcher_ || matcher_->mapping() != block.mapping())
    matcher_.emplace(predicate, block.mapping());
  Buffer<uint8_t> mask(count);
  if (all.dictionary && all.dictionary->size() <= count) {
    Matcher::match_codes({&all.codes[first], count}, matcher_->match_entries(*all.dictionary),
                         mask.data());
  } else {
    // Borrowing the bytes, since only the words need to be side by side.
    const Vector& flat = all.dictionary ? *all.dictionary : all;
    const bool has_kinds = all.dictionary ? all.has_null_codes : !all.kinds.empty();
    Vector part;
    part.kind = flat.kind;
    part.borrowed = flat.base();
    part.words.resize(count);
    part.kinds.resize(has_kinds ? count : 0);
    for (size_t i = 0; i < count; ++i) {
      const size_t row = all.dictionary ? all.codes[first + i] : first + i;
      part.words[i] = flat.words[row];
      if (has_kinds) part.kinds[i] = flat.kind_at(row);
    }
    matcher_->match(part, mask.data());
  }
  Buffer<uint32_t> offsets(count);
  offsets.resize(filter_kernels().compact(mask.data(), count, nullptr, offsets.data()));
  for (const uint32_t offset : offsets) found.push_back(static_cast<int64_t>(rows.begin + offset));
  effort_.add(count * effort::test_cached_row + 200);
}

void BlockProbe::search_next_block(Buffer<int64_t>& found) {
  const Range range = rows_[next_range_];
  Range rows = {std::max(next_position_, range.begin), range.end};
  const Predicate& predicate = filters_[0].predicate;
  const std::shared_ptr<Block> block = cache_.block(filters_[0].column, rows.begin);
  rows.end = std::min(rows.end, block->rows().end);
  const auto intervals = predicate.values.intervals();
  if (rows.size() > intervals.size() * 8 && predicate.is_plain() && !predicate.values.has_null() &&
      block->is_sorted()) {
    for (const Interval& interval : intervals) {
      const Range match = block->find(interval);
      for (uint64_t position = std::max(match.begin, rows.begin);
           position < std::min(match.end, rows.end); ++position) {
        if (found.size() == stride_) {
          rows.end = position;
        } else {
          found.push_back(static_cast<int64_t>(position));
        }
      }
    }
    if (found.size() == stride_) stride_ *= 4;
  } else if (rows.size() <= 4) {
    for (uint64_t position = rows.begin; position < rows.end; ++position) {
      if (passes({filters_.data(), 1}, position, cache_))
        found.push_back(static_cast<int64_t>(position));
    }
  } else {
    rows.end = std::min(rows.end, rows.begin + stride_);
    stride_ = std::min<uint64_t>(stride_ * 4, 64 * 1024);
    test_each(*block, rows, found);
  }
  next_position_ = rows.end;
  if (rows.end == range.end) ++next_range_;
}

bool BlockProbe::next(Batch& batch) {
  const Ranges& deleted = cache_.table().deleted();
  if (filters_.empty() && next_range_ == 0 && !deleted.empty()) rows_ = rows_.subtract(deleted);
  if (next_range_ == rows_.size()) return false;
  batch.reset();
  if (filters_.empty()) {
    batch.first_position = rows_[next_range_].begin;
    batch.rows = rows_[next_range_++].size();
    return true;
  }
  Buffer<int64_t>& found = batch.positions.words;
  const std::span<const ColumnFilter> others = std::span(filters_).subspan(1);
  for (size_t blocks = 1; found.empty() && next_range_ < rows_.size(); ++blocks) {
    if (blocks % 16 == 0) interrupt_.check();
    search_next_block(found);
    if (others.empty() && deleted.empty()) continue;
    const size_t candidates = found.size();
    const int64_t* end = std::remove_if(found.begin(), found.end(), [&](int64_t position) {
      const auto row = static_cast<uint64_t>(position);
      return deleted.contains(row) || !passes(others, row, cache_);
    });
    found.resize(static_cast<size_t>(end - found.begin()));
    effort_.add((candidates - found.size()) * effort::fetch_row);
  }
  batch.rows = found.size();
  return batch.rows != 0;
}

}  // namespace pq
