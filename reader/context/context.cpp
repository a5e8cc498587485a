#include "reader/context/context.h"

#include <algorithm>

#include "reader/base/limits.h"
#include "reader/io/system.h"

namespace pq {
namespace {

constexpr size_t default_budget_bytes = 512 * mib;
constexpr size_t max_default_threads = 8;

}  // namespace

Context::Context(Interrupt interrupt)
    : local_files_(make_local_file_system()),
      interrupt_(std::move(interrupt)),
      shared_budget_(std::make_shared<MemoryBudget>(default_budget_bytes)),
      workers_(std::make_shared<std::atomic<size_t>>()) {}

std::shared_ptr<const FileSystem> Context::file_system(const std::string& /*location*/) const {
  return local_files_;
}

FileEntry Context::find_file(const std::string& shown_path, const std::string& location) const {
  confinement_.check(location, shown_path);
  std::shared_ptr<const FileSystem> system = file_system(location);
  PathInfo info = location.find('\0') == std::string::npos ? system->inspect(location) : PathInfo();
  if (info.type == PathType::special || info.type == PathType::folder) refuse_special(shown_path);
  if (info.type != PathType::file) fail(ErrorKind::io, quote(shown_path), ": no such file");
  return {.path = shown_path,
          .location = location,
          .size = info.size,
          .version = std::move(info.version),
          .system = std::move(system)};
}

std::shared_ptr<MemoryBudget> Context::budget(std::optional<size_t> bytes) const {
  return bytes ? std::make_shared<MemoryBudget>(*bytes) : shared_budget_;
}

Threads Context::threads(std::optional<size_t> count) const {
  return Threads(count ? *count : std::min(available_cores(), max_default_threads), workers_);
}

}  // namespace pq
