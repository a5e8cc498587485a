// The linker sends this program's calls of `operator new` and `pread` to the wrappers below.

#include <dlfcn.h>
#include <pthread.h>
#include <sys/types.h>

#include <cerrno>
#include <new>

#include "unit_tests/system_faults.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {
void* __real__Znwm(size_t bytes);
ssize_t __real_pread64(int descriptor, void* out, size_t bytes, off_t offset);

void* __wrap__Znwm(size_t bytes) {
  if (pq::test::is_due(pq::test::allocations_left)) throw std::bad_alloc();
  return __real__Znwm(bytes);
}

ssize_t __wrap_pread64(int descriptor, void* out, size_t bytes, off_t offset) {
  if (!pq::test::is_due(pq::test::reads_left))
    return __real_pread64(descriptor, out, bytes, offset);
  errno = EIO;
  return -1;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

void pq::test::allow_new_threads(bool are_allowed) {
  // The oldest glibc that we link against lacks it, though those that run the tests have it.
  const auto set_default = reinterpret_cast<int (*)(const pthread_attr_t*)>(
      dlsym(RTLD_DEFAULT, "pthread_setattr_default_np"));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{1} << (are_allowed ? 23 : 60));
  set_default(&attributes);
}
