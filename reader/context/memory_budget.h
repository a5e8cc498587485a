#pragma once

#include <cstddef>
#include <list>

namespace pq {

/// A number of bytes that tables share. Work in progress reserves what it needs, and what is only
/// kept for later gives way to it, least recently used first. Not thread-safe.
class MemoryBudget {
 public:
  /// Bytes that are in use. The budget must outlive it.
  class Reservation {
   public:
    explicit Reservation(MemoryBudget& budget, size_t bytes = 0) : budget_(budget) {
      resize(bytes);
    }
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation() { budget_.reserved_ -= bytes_; }

    /// Evicts to make room. It is never refused, so ask `available` first.
    void resize(size_t bytes);

   private:
    MemoryBudget& budget_;
    size_t bytes_ = 0;
  };

  /// Something that is kept because it may be needed again. The budget must outlive it.
  class Evictable {
   public:
    explicit Evictable(MemoryBudget& budget);
    Evictable(const Evictable&) = delete;
    Evictable& operator=(const Evictable&) = delete;
    virtual ~Evictable();

    /// Makes it the most recently used.
    void touch();
    /// Records what it holds now, touches it, and evicts others to make room.
    void set_kept_bytes(size_t bytes);

   private:
    friend class MemoryBudget;

    /// Frees what it holds. This must not destroy any `Evictable`.
    virtual void evict() noexcept = 0;

    MemoryBudget& budget_;
    std::list<Evictable*>::iterator place_;
    size_t bytes_ = 0;  // It is in the budget's `kept_` unless this is 0.
  };

  explicit MemoryBudget(size_t total) : total_(total) {}
  MemoryBudget(const MemoryBudget&) = delete;
  MemoryBudget& operator=(const MemoryBudget&) = delete;
  ~MemoryBudget() = default;

  size_t total() const { return total_; }
  /// The most that was ever reserved and kept at once.
  size_t peak() const { return peak_; }
  /// What is not reserved, and so can be had by evicting.
  size_t available() const { return total_ > reserved_ ? total_ - reserved_ : 0; }

 private:
  void evict_to_fit(const Evictable* spared);

  size_t total_;
  size_t reserved_ = 0;
  size_t kept_bytes_ = 0;
  size_t peak_ = 0;
  std::list<Evictable*> kept_;  // Least recently used first.
  std::list<Evictable*> empty_;
};

}  // namespace pq
