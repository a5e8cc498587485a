#include "reader/remote/range_cache.h"

#include "reader/base/limits.h"

namespace pq {
namespace {

// Roughly what a request's headers and route take.
constexpr size_t bytes_beside_body = 4 * kib;

}  // namespace

size_t RangeCache::Entry::bytes() const { return segment->bytes.size() + bytes_beside_body; }

template <class Visit>
void RangeCache::for_overlapping(std::string_view object, Range bytes, const Visit& visit) {
  auto place = index_.upper_bound({object, bytes.begin});
  while (place != index_.end() && place->first.object == object &&
         place->second->segment->bytes.begin < bytes.end) {
    visit(place++);
  }
}

const std::shared_ptr<Segment>& RangeCache::use(Index::iterator place) {
  entries_.splice(entries_.begin(), entries_, place->second);
  return place->second->segment;
}

void RangeCache::remove(Index::iterator place) {
  const auto entry = place->second;
  bytes_ -= entry->bytes();
  index_.erase(place);
  entries_.erase(entry);
}

std::shared_ptr<Segment> RangeCache::find(const std::string& object, uint64_t offset) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Segment> found;
  for_overlapping(object, {offset, offset + 1}, [&](Index::iterator place) { found = use(place); });
  return found;
}

Ranges RangeCache::missing(const std::string& object, const Ranges& wanted) {
  const std::lock_guard lock(mutex_);
  Ranges held;
  for (const Range& range : wanted) {
    for_overlapping(object, range, [&](Index::iterator place) { held.add(use(place)->bytes); });
  }
  return wanted.subtract(held);
}

void RangeCache::put(const std::string& object, std::shared_ptr<Segment> segment) {
  const Range bytes = segment->bytes;
  std::list<Entry> added;
  added.push_back({object, std::move(segment)});
  const std::lock_guard lock(mutex_);
  for_overlapping(object, bytes, [&](Index::iterator place) { remove(place); });
  index_.emplace(Key{added.front().object, bytes.end}, added.begin());
  bytes_ += added.front().bytes();
  entries_.splice(entries_.begin(), added);
  while (bytes_ > capacity_ && entries_.size() > 1) {
    remove(index_.find({entries_.back().object, entries_.back().segment->bytes.end}));
  }
}

void RangeCache::erase(const std::string& object, const Segment& segment) noexcept {
  const std::lock_guard lock(mutex_);
  for_overlapping(object, segment.bytes, [&](Index::iterator place) {
    if (place->second->segment.get() == &segment) remove(place);
  });
}

}  // namespace pq
