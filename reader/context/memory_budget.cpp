#include "reader/context/memory_budget.h"

#include <algorithm>
#include <utility>

namespace pq {

void MemoryBudget::Reservation::resize(size_t bytes) {
  budget_.reserved_ += bytes - std::exchange(bytes_, bytes);
  budget_.evict_to_fit(nullptr);
}

MemoryBudget::Evictable::Evictable(MemoryBudget& budget)
    : budget_(budget), place_(budget.empty_.insert(budget.empty_.end(), this)) {}

MemoryBudget::Evictable::~Evictable() {
  budget_.kept_bytes_ -= bytes_;
  (bytes_ != 0 ? budget_.kept_ : budget_.empty_).erase(place_);
}

void MemoryBudget::Evictable::touch() {
  if (bytes_ != 0) budget_.kept_.splice(budget_.kept_.end(), budget_.kept_, place_);
}

void MemoryBudget::Evictable::set_kept_bytes(size_t bytes) {
  std::list<Evictable*>& from = bytes_ != 0 ? budget_.kept_ : budget_.empty_;
  std::list<Evictable*>& to = bytes != 0 ? budget_.kept_ : budget_.empty_;
  to.splice(to.end(), from, place_);
  budget_.kept_bytes_ += bytes - std::exchange(bytes_, bytes);
  if (bytes != 0) budget_.evict_to_fit(this);
}

void MemoryBudget::evict_to_fit(const Evictable* spared) {
  while (kept_bytes_ > available() && kept_.front() != spared) {
    Evictable& oldest = *kept_.front();
    oldest.evict();
    oldest.set_kept_bytes(0);
  }
  peak_ = std::max(peak_, reserved_ + kept_bytes_);
}

}  // namespace pq
