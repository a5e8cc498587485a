// On macOS, libc++'s operators new and delete would be exported, and merged with those of the
// host's own C++ runtime, whose exceptions the module cannot catch. These stay inside the module.

#include <cstdlib>
#include <new>

namespace {

void* allocated_or_thrown(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(size_t bytes) {
  return allocated_or_thrown(std::malloc(bytes == 0 ? 1 : bytes));
}

void* operator new(size_t bytes, std::align_val_t alignment) {
  void* memory = nullptr;
  const auto wanted = static_cast<size_t>(alignment);
  const int error = posix_memalign(&memory, wanted < sizeof(void*) ? sizeof(void*) : wanted,
                                   bytes == 0 ? 1 : bytes);
  return allocated_or_thrown(error == 0 ? memory : nullptr);
}

void* operator new[](size_t bytes) { return operator new(bytes); }
void* operator new[](size_t bytes, std::align_val_t alignment) {
  return operator new(bytes, alignment);
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t) noexcept { std::free(memory); }
void operator delete[](void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t, std::align_val_t) noexcept { std::free(memory); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
