#pragma once

#include <functional>
#include <utility>

#include "reader/base/error.h"

namespace pq {

/// Lets long work notice that its caller wants it stopped. Only the caller's thread may check it.
class Interrupt {
 public:
  Interrupt() = default;
  explicit Interrupt(std::function<bool()> is_pending) : is_pending_(std::move(is_pending)) {}

  void check() const {
    if (is_pending_ && is_pending_()) fail(ErrorKind::interrupted, "interrupted");
  }

 private:
  std::function<bool()> is_pending_;
};

}  // namespace pq
