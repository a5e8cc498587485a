// Replaces `operator new`, and this program's imports of `ReadFile` and `_beginthreadex`.

#include <process.h>

#include <cerrno>
#include <cstdlib>
#include <new>
#include <utility>

#include "reader/io/windows/win32.h"
#include "unit_tests/system_faults.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {
extern decltype(&ReadFile) __imp_ReadFile;
extern decltype(&_beginthreadex) __imp__beginthreadex;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

void* operator new(size_t bytes) {
  void* memory = pq::test::is_due(pq::test::allocations_left) ? nullptr : std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

namespace pq::test {
namespace {

// Returns the function that was imported before.
template <class Function>
Function redirect(Function& import, Function replacement) noexcept {
  DWORD old_protection = 0;
  VirtualProtect(static_cast<void*>(&import), sizeof import, PAGE_READWRITE, &old_protection);
  return std::exchange(import, replacement);
}

BOOL WINAPI read_or_fail(HANDLE file, void* out, DWORD bytes, DWORD* count, OVERLAPPED* request);
const auto real_read = redirect(__imp_ReadFile, &read_or_fail);

BOOL WINAPI read_or_fail(HANDLE file, void* out, DWORD bytes, DWORD* count, OVERLAPPED* request) {
  if (!is_due(reads_left)) return real_read(file, out, bytes, count, request);
  SetLastError(ERROR_CRC);
  return FALSE;
}

uintptr_t refuse_thread(void*, unsigned, _beginthreadex_proc_type, void*, unsigned, unsigned*) {
  errno = EAGAIN;
  return 0;
}

}  // namespace

void allow_new_threads(bool are_allowed) {
  static const auto real_start = __imp__beginthreadex;
  redirect(__imp__beginthreadex, are_allowed ? real_start : &refuse_thread);
}

}  // namespace pq::test
