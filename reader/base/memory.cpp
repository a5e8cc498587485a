#include "reader/base/memory.h"

#include <cstdint>
#include <new>

namespace pq {

Memory allocate_memory(size_t count, size_t width, size_t padding) {
  if (count > SIZE_MAX / 4 / width) throw std::bad_alloc();
  const size_t bytes = count * width + padding;
  return {::operator new(bytes), bytes};
}

void release_memory(Memory memory) noexcept { ::operator delete(memory.start); }

}  // namespace pq
