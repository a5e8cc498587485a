#include "reader/base/ranges.h"

#include <algorithm>

namespace pq {

Ranges Ranges::merged(std::vector<Range> ranges) {
  std::sort(ranges.begin(), ranges.end(),
            [](const Range& a, const Range& b) { return a.begin < b.begin; });
  Ranges out;
  for (const Range& range : ranges) out.add(range);
  return out;
}

void Ranges::add(Range range) {
  if (range.begin >= range.end) return;
  if (!ranges_.empty() && range.begin <= ranges_.back().end) {
    ranges_.back().end = std::max(ranges_.back().end, range.end);
  } else {
    ranges_.push_back(range);
  }
}

std::vector<Range>::const_iterator Ranges::first_ending_after(uint64_t index) const {
  return std::partition_point(begin(), end(), [&](const Range& r) { return r.end <= index; });
}

void Ranges::truncate(uint64_t end) noexcept {
  while (!ranges_.empty() && ranges_.back().begin >= end) ranges_.pop_back();
  if (!ranges_.empty()) ranges_.back().end = std::min(ranges_.back().end, end);
}

Ranges Ranges::intersect(const Ranges& other) const {
  if (other.size() < size()) return other.intersect(*this);
  Ranges out;
  for (const Range& window : ranges_) {
    for (auto it = other.first_ending_after(window.begin);
         it != other.end() && it->begin < window.end; ++it) {
      out.add({std::max(it->begin, window.begin), std::min(it->end, window.end)});
    }
  }
  return out;
}

Ranges Ranges::intersect(Range window) const {
  Ranges out;
  for (auto it = first_ending_after(window.begin); it != end() && it->begin < window.end; ++it) {
    out.add({std::max(it->begin, window.begin), std::min(it->end, window.end)});
  }
  return out;
}

Ranges Ranges::subtract(const Ranges& other) const {
  Ranges out;
  for (Range left : ranges_) {
    for (auto it = other.first_ending_after(left.begin); it != other.end() && it->begin < left.end;
         ++it) {
      out.add({left.begin, it->begin});
      left.begin = it->end;
    }
    out.add(left);
  }
  return out;
}

Ranges Ranges::drop(uint64_t count) const {
  Ranges out;
  for (const Range& range : ranges_) {
    const uint64_t dropped = std::min(count, range.size());
    out.add({range.begin + dropped, range.end});
    count -= dropped;
  }
  return out;
}

bool Ranges::overlaps(Range window) const {
  const auto it = first_ending_after(window.begin);
  return it != end() && it->begin < window.end && window.begin < window.end;
}

uint64_t Ranges::count() const {
  uint64_t total = 0;
  for (const Range& range : ranges_) total += range.size();
  return total;
}

}  // namespace pq
