// The local `FileSystem` for POSIX systems.

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <system_error>

#include "reader/base/byte_cursor.h"
#include "reader/io/file_system.h"

namespace pq {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

bool leads_nowhere() {
  return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG;
}

uint64_t nanoseconds(const timespec& time) {
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(time.tv_nsec);
}

uint64_t now_by(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return nanoseconds(now);
}

// The bytes of a file's opaque version.
struct Stamp {
  struct Contents {
    uint64_t device, inode, size, modified;
    bool operator==(const Contents&) const = default;
  };
  struct Ownership {
    uint64_t links, mode, user, group;
    bool operator==(const Ownership&) const = default;
  };

  Contents contents;
  Ownership ownership;
  // Unlike the time of modification, this cannot be set back. But it also moves when the file is
  // linked, renamed or removed, or given to someone else.
  uint64_t status_changed;
  // Not 0 if the file could be written again within the same tick of the clock, which would leave
  // no trace. It then makes this version differ from every other.
  uint64_t unsettled_at;
};

Stamp stamp_of(const struct stat& status) {
  return {.contents = {status.st_dev, status.st_ino, static_cast<uint64_t>(status.st_size),
                       nanoseconds(status.st_mtim)},
          .ownership = {status.st_nlink, status.st_mode, status.st_uid, status.st_gid},
          .status_changed = nanoseconds(status.st_ctim),
          .unsettled_at = 0};
}

std::string version_of(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return concat(status.st_dev, ":", status.st_ino);
  Stamp stamp = stamp_of(status);
  if (stamp.status_changed == now_by(CLOCK_REALTIME_COARSE)) {
    stamp.unsettled_at = now_by(CLOCK_MONOTONIC);
  }
  return {reinterpret_cast<const char*>(&stamp), sizeof stamp};
}

[[noreturn]] void changed() {
  fail(ErrorKind::io, "the file changed while it was being read; run the query again");
}

// Reads with pread, because a file cut short under a mapping would kill the process.
class PosixFile final : public File {
 public:
  explicit PosixFile(const FileEntry& entry)
      : location_(entry.location),
        found_(load<Stamp>(entry.version.data())),
        // O_NONBLOCK: the path may have become a pipe since it was found.
        descriptor_(::open(entry.location.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
    if (descriptor_ >= 0) return;
    if (errno == ENOENT) fail(ErrorKind::io, "no such file; it was removed during the query");
    fail(ErrorKind::io, "cannot open the file: ", last_error());
  }
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override { ::close(descriptor_); }

  uint64_t size() const override { return found_.contents.size; }

  void verify_unchanged() const override {
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0) fail(ErrorKind::io, "cannot read: ", last_error());
    const Stamp now = stamp_of(status);
    if (now.contents != found_.contents) changed();
    if (now.status_changed == found_.status_changed) return;
    // Only a write is left to explain it if the file has its old owner and name.
    if (now.ownership == found_.ownership && is_at_its_location()) changed();
  }

 private:
  bool is_at_its_location() const {
    struct stat status{};
    return ::stat(location_.c_str(), &status) == 0 && stamp_of(status).contents == found_.contents;
  }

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

  std::string location_;
  Stamp found_;
  int descriptor_;
};

struct FolderCloser {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

class PosixFileSystem final : public FileSystem {
 public:
  PathInfo inspect(const std::string& location) const override {
    struct stat status{};
    int result = ::lstat(location.c_str(), &status);
    PathInfo info;
    info.is_link = result == 0 && S_ISLNK(status.st_mode);
    if (info.is_link) result = ::stat(location.c_str(), &status);
    if (result != 0) {
      if (!leads_nowhere()) fail(ErrorKind::io, quote(location), ": cannot read: ", last_error());
      info.type = info.is_link ? PathType::broken_link : PathType::missing;
      return info;
    }
    info.type = S_ISREG(status.st_mode)   ? PathType::file
                : S_ISDIR(status.st_mode) ? PathType::folder
                                          : PathType::special;
    info.size = static_cast<uint64_t>(status.st_size);
    info.version = version_of(status);
    return info;
  }

  std::vector<FolderEntry> list(const std::string& folder) const override {
    const std::unique_ptr<DIR, FolderCloser> stream(::opendir(folder.c_str()));
    std::vector<FolderEntry> entries;
    while (stream) {
      errno = 0;
      const dirent* entry = ::readdir(stream.get());
      if (entry == nullptr && errno == 0) return entries;
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") entries.emplace_back().name = name;
    }
    fail(ErrorKind::io, quote(folder), ": cannot list the folder: ", last_error());
  }

  std::shared_ptr<const File> open(const FileEntry& entry) const override {
    auto file = std::make_shared<PosixFile>(entry);
    file->verify_unchanged();
    return file;
  }
};

}  // namespace

std::shared_ptr<const FileSystem> make_local_file_system() {
  return std::make_shared<PosixFileSystem>();
}

}  // namespace pq
