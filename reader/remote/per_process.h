#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "reader/io/system.h"

namespace pq {

/// An object that is made when first needed, and made again in the child of a fork. Thread-safe.
///
/// The child abandons the parent's without destroying it: its locks may be held by threads that
/// are gone, and closing its connections would end them for the parent too.
template <class T>
class PerProcess {
 public:
  explicit PerProcess(std::function<std::unique_ptr<T>()> make) : make_(std::move(make)) {}
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() {
    if (is_ours(made_)) delete made_.load();
  }

  T& get() {
    Made* current = made_;
    if (is_ours(current)) return *current->object;
    auto fresh = std::make_unique<Made>(Made{process_id(), make_()});
    // If another thread came first, `current` becomes what it made.
    if (made_.compare_exchange_strong(current, fresh.get())) current = fresh.release();
    return *current->object;
  }

  /// Null if this process has not needed it yet.
  T* find() const {
    const Made* current = made_;
    return is_ours(current) ? current->object.get() : nullptr;
  }

 private:
  struct Made {
    int64_t process;
    std::unique_ptr<T> object;
  };

  static bool is_ours(const Made* made) { return made != nullptr && made->process == process_id(); }

  std::function<std::unique_ptr<T>()> make_;
  std::atomic<Made*> made_ = nullptr;
};

}  // namespace pq
