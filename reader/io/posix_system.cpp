// `system.h` for POSIX systems.

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <memory>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "reader/io/system.h"

namespace pq {

std::optional<std::string> real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  if (::realpath(path.c_str(), resolved.data()) == nullptr) return std::nullopt;
  return resolved.data();
}

std::string current_folder() {
  std::array<char, PATH_MAX> path;
  // From a folder that was removed, every relative path is missing, as it is below ".".
  return ::getcwd(path.data(), path.size()) != nullptr ? path.data() : ".";
}

std::optional<std::string> home_folder() { return environment_variable("HOME"); }

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == 0) return std::nullopt;
  return value;
}

size_t available_cores() {
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<size_t>(std::max(CPU_COUNT(&cores), 1));
}

void prefer_large_pages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t large_page = size_t{2} << 20;
  if (bytes >= 2 * large_page && std::align(large_page, large_page, start, bytes) != nullptr) {
    ::madvise(start, bytes / large_page * large_page, MADV_HUGEPAGE);
  }
#endif
}

void* load_library(const std::string& name) {
  return ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* find_symbol(void* library, const char* name) { return ::dlsym(library, name); }

void close_on_exec(int descriptor) { ::fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

void return_freed_memory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

int64_t process_id() { return ::getpid(); }

}  // namespace pq
