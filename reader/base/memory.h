#pragma once

#include <cstddef>

namespace pq {

struct Memory {
  void* start = nullptr;
  size_t bytes = 0;
};

/// Room for at least `count` items of `width` bytes, then `padding` bytes. Thread-safe.
Memory allocate_memory(size_t count, size_t width, size_t padding);

/// `memory.bytes` may be less than was allocated by under one item.
void release_memory(Memory memory) noexcept;

/// While any of these exists, a few megabytes of released memory are kept for reuse. The C library
/// would hand page-sized buffers back to the system, and faulting them in again costs about as much
/// as decompressing into them.
class MemoryReuse {
 public:
  MemoryReuse();
  MemoryReuse(const MemoryReuse&) = delete;
  MemoryReuse& operator=(const MemoryReuse&) = delete;
  ~MemoryReuse();
};

}  // namespace pq
