#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "reader/base/buffer.h"

namespace pq {

/// A temporary file without a name, for what does not fit the memory budget. Only the thread that
/// runs the query may use it.
class SpillFile {
 public:
  SpillFile() = default;
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  virtual ~SpillFile() = default;

  uint64_t size() const { return size_; }

  /// Throws `SpillFailure` if the bytes cannot be written.
  void append(std::string_view bytes) {
    write_at_end(bytes);
    size_ += bytes.size();
  }
  /// Replaces `out`. A failure is an `Error`.
  virtual void read(uint64_t offset, size_t length, Buffer<char>& out) = 0;

 private:
  virtual void write_at_end(std::string_view bytes) = 0;

  uint64_t size_ = 0;
};

/// A spill file cannot be made or has no room. Whoever wanted it carries on in a slower way.
struct SpillFailure {};

/// Throws `SpillFailure` if there is no file to be had.
using SpillFileSource = std::function<std::unique_ptr<SpillFile>()>;

}  // namespace pq
