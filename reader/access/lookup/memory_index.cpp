#include "reader/access/lookup/memory_index.h"

#include <algorithm>
#include <mutex>

#include "reader/io/system.h"

namespace pq {
namespace {

// Each further segment costs every probe a chain.
constexpr size_t max_segments = 4;
constexpr uint64_t least_rows_in_segment = 256 * 1024;
// Between interrupts, in all segments at once.
constexpr uint64_t rows_per_step = 1024 * 1024;

}  // namespace

MemoryIndex::MemoryIndex(const IndexJob& job) : threads_(job.table->settings().threads) {
  reserve_large(of_row_, job.table->rows());
  of_row_.resize(job.table->rows());
  std::mutex mutex;
  hash_keys_in_parallel(job, [&](const KeyHashes& keys) {
    const Fingerprints written = Fingerprints::write(keys, &of_row_[keys.first_position]);
    const std::lock_guard lock(mutex);
    fingerprints_.merge(written);
  });
}

void MemoryIndex::link(size_t rows_per_bucket, const Interrupt& interrupt) {
  const uint64_t rows = of_row_.size();
  heads_ = Buffer<uint32_t>();
  segment_count_ =
      std::clamp<size_t>(rows / least_rows_in_segment, 1, std::min(threads_.count(), max_segments));
  segment_rows_ = rows / segment_count_ + 1;
  bucket_count_ = segment_rows_ / rows_per_bucket + 1;
  reserve_large(next_, rows);
  next_.resize(rows);
  Buffer<uint32_t> heads;
  reserve_large(heads, segment_count_ * bucket_count_);
  heads.resize(segment_count_ * bucket_count_, end);
  // Last to first, so that chains ascend.
  for (uint64_t left = segment_rows_; left != 0;) {
    const uint64_t step_end = std::exchange(left, left - std::min(left, rows_per_step));
    parallel_for(segment_count_, threads_, interrupt, [&](size_t segment) {
      const uint64_t start = segment * segment_rows_;
      link_rows({start + left, std::min(rows, start + step_end)}, &heads[segment * bucket_count_]);
    });
  }
  heads_ = std::move(heads);
}

void MemoryIndex::link_rows(Range rows, uint32_t* heads) {
  const uint32_t* of_row = of_row_.data();
  uint32_t* next = next_.data();
  for (uint64_t row = rows.end; row-- > rows.begin;) {
    if (of_row[row] == Fingerprints::none) continue;
    next[row] = std::exchange(heads[bucket(of_row[row])], static_cast<uint32_t>(row));
  }
}

uint64_t MemoryIndex::search(uint32_t fingerprint, uint64_t from, size_t most,
                             Buffer<int64_t>& found) const {
  // Counting the matches of a stretch vectorises, and most stretches have none.
  constexpr uint64_t stretch = 512;
  const uint32_t* of_row = of_row_.data();
  uint64_t start = from;
  for (; start < of_row_.size() && found.size() < most; start += stretch) {
    const uint64_t stop = std::min<uint64_t>(start + stretch, of_row_.size());
    uint32_t matches = 0;
    for (uint64_t row = start; row < stop; ++row) {
      matches += static_cast<uint32_t>(of_row[row] == fingerprint);
    }
    for (uint64_t row = start; matches != 0 && row < stop && found.size() < most; ++row) {
      if (of_row[row] == fingerprint) found.push_back(static_cast<int64_t>(row));
    }
  }
  return (start - from) / costs::fingerprints_per_nanosecond;
}

uint64_t MemoryIndex::find(uint32_t fingerprint, std::optional<uint32_t> previous, size_t most,
                           Buffer<int64_t>& found) {
  if (heads_.empty())
    return search(fingerprint, previous ? *previous + uint64_t{1} : 0, most, found);
  const uint32_t* heads = &heads_[bucket(fingerprint)];
  const size_t first = previous ? *previous / segment_rows_ : 0;
  for (size_t segment = first + 1; segment < segment_count_; ++segment) {
    __builtin_prefetch(&heads[segment * bucket_count_]);
  }
  for (size_t segment = first; segment < segment_count_; ++segment) {
    uint32_t row = previous && segment == first ? next_[*previous] : heads[segment * bucket_count_];
    for (; row != end; row = next_[row]) {
      if (of_row_[row] != fingerprint) continue;
      found.push_back(row);
      if (found.size() == most) return 0;
    }
  }
  return 0;
}

}  // namespace pq
