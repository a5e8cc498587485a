#pragma once

#include <cstddef>

namespace pq {

struct Memory {
  void* start = nullptr;
  size_t bytes = 0;
};

/// Room for at least `count` items of `width` bytes, then `padding` bytes.
Memory allocate_memory(size_t count, size_t width, size_t padding);
void release_memory(Memory memory) noexcept;

}  // namespace pq
