#pragma once

#include <cstdint>

#include "reader/base/buffer.h"
#include "reader/base/ranges.h"

namespace pq {

/// Positional reads of one version of a file. Thread-safe.
class File {
 public:
  File() = default;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File() = default;

  virtual uint64_t size() const = 0;

  /// Replaces `out` with exactly `length` bytes. A range outside the file is an `Error`, raised
  /// before anything is allocated.
  void read(uint64_t offset, uint64_t length, Buffer<char>& out) const;

  /// How many bytes it is worth announcing ahead of their use. 0 where reads do not wait long.
  virtual uint64_t read_ahead_bytes() const { return 0; }
  /// Announces reads, so that their waits can overlap. It never waits, and changes only the speed.
  /// Announcing the last byte brings as much of the file's end as a footer is likely to take.
  virtual void will_read(const Ranges& /*bytes*/) const {}

  /// Throws if the file was written to since it was found, which makes what was read unreliable.
  virtual void verify_unchanged() const = 0;

 private:
  virtual void read_exactly(uint64_t offset, size_t length, char* out) const = 0;
};

}  // namespace pq
