// `file.h` and `system.h` for POSIX systems.

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <system_error>

#include "reader/base/error.h"
#include "reader/io/file.h"
#include "reader/io/system.h"

namespace pq {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

bool leads_nowhere() {
  return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG;
}

FileStamp stamp_of(const struct stat& status) {
  return {status.st_dev, status.st_ino, static_cast<uint64_t>(status.st_size),
          status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

[[noreturn]] void changed() {
  fail(ErrorKind::io, "the file changed while it was being read; run the query again");
}

// Reads with pread, because a file cut short under a mapping would kill the process.
class PosixFile final : public File {
 public:
  explicit PosixFile(const FileEntry& entry)
      : stamp_(entry.stamp),
        // O_NONBLOCK: the path may have become a pipe since it was found.
        descriptor_(::open(entry.location.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
    if (descriptor_ >= 0) return;
    if (errno == ENOENT) fail(ErrorKind::io, "no such file; it was removed during the query");
    fail(ErrorKind::io, "cannot open the file: ", last_error());
  }
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override { ::close(descriptor_); }

  uint64_t size() const override { return stamp_.size; }

  void verify_unchanged() const override {
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0) fail(ErrorKind::io, "cannot read: ", last_error());
    if (stamp_of(status) != stamp_) changed();
  }

 private:
  void read_exactly(uint64_t offset, size_t length, char* out) const override {
    size_t done = 0;
    while (done < length) {
      const ssize_t count =
          ::pread(descriptor_, out + done, length - done, static_cast<off_t>(offset + done));
      if (count == 0) changed();
      if (count < 0 && errno != EINTR) fail(ErrorKind::io, "cannot read: ", last_error());
      if (count > 0) done += static_cast<size_t>(count);
    }
  }

  FileStamp stamp_;
  int descriptor_;
};

struct FolderCloser {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

}  // namespace

std::shared_ptr<const File> open_file(const FileEntry& entry) {
  auto file = std::make_shared<PosixFile>(entry);
  file->verify_unchanged();
  return file;
}

PathInfo inspect_path(const std::string& path) {
  struct stat status{};
  int result = ::lstat(path.c_str(), &status);
  const bool is_link = result == 0 && S_ISLNK(status.st_mode);
  if (is_link) result = ::stat(path.c_str(), &status);
  if (result != 0) {
    if (!leads_nowhere()) fail(ErrorKind::io, quote(path), ": cannot read: ", last_error());
    return {is_link ? PathType::broken_link : PathType::missing, {}, is_link};
  }
  const PathType type = S_ISREG(status.st_mode)   ? PathType::file
                        : S_ISDIR(status.st_mode) ? PathType::folder
                                                  : PathType::special;
  return {type, stamp_of(status), is_link};
}

std::vector<std::string> list_folder(const std::string& path) {
  const std::unique_ptr<DIR, FolderCloser> folder(::opendir(path.c_str()));
  std::vector<std::string> names;
  while (folder) {
    errno = 0;
    const dirent* entry = ::readdir(folder.get());
    if (entry == nullptr && errno == 0) return names;
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  fail(ErrorKind::io, quote(path), ": cannot list the folder: ", last_error());
}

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

std::optional<std::string> home_folder() {
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == 0) return std::nullopt;
  return home;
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

int64_t process_id() { return ::getpid(); }

}  // namespace pq
