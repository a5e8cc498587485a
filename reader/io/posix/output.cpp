// `output.h` for POSIX systems.

#include "reader/io/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "reader/base/error.h"
#include "reader/base/limits.h"

namespace pq {
namespace {

[[noreturn]] void cannot(const char* action, int error = errno) {
  fail(ErrorKind::io, "cannot ", action, ": ", std::generic_category().message(error));
}

int sync_descriptor(int descriptor) {
#ifdef F_FULLFSYNC
  // On macOS, fsync leaves the bytes in the drive's cache.
  if (::fcntl(descriptor, F_FULLFSYNC) == 0) return 0;
  // Other errors mean that the file system lacks it.
  if (errno == EIO || errno == ENOSPC || errno == EDQUOT) return -1;
#endif
  int result = ::fsync(descriptor);
  while (result != 0 && errno == EINTR) result = ::fsync(descriptor);
  return result;
}

// Fails if `to` exists. Not every kernel or file system can do that.
int rename_exclusively([[maybe_unused]] const std::string& from,
                       [[maybe_unused]] const std::string& to) {
#if defined(__APPLE__)
  return ::renamex_np(from.c_str(), to.c_str(), RENAME_EXCL);
#elif defined(SYS_renameat2)
  // glibc has the function and its flags only from version 2.28.
  constexpr unsigned no_replace = 1;
  return static_cast<int>(
      ::syscall(SYS_renameat2, AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), no_replace));
#else
  errno = ENOSYS;
  return -1;
#endif
}

class PosixOutputFile final : public OutputFile {
 public:
  enum class Life : uint8_t { lasting, scratch };

  PosixOutputFile(const std::string& path, Life life)
      : life_(life),
        descriptor_(::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                           life == Life::scratch ? 0600 : 0666)) {
    if (descriptor_ < 0) cannot("create a file");
    if (life == Life::scratch) ::unlink(path.c_str());
  }
  ~PosixOutputFile() override { ::close(descriptor_); }

  void write(uint64_t offset, std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count =
          ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) cannot("write", count == 0 ? ENOSPC : errno);
      bytes.remove_prefix(static_cast<size_t>(count));
      offset += static_cast<uint64_t>(count);
    }
    if (life_ == Life::lasting) start_saving(offset);
  }

  void read(uint64_t offset, size_t length, char* out) const override {
    for (size_t done = 0; done < length;) {
      const ssize_t count =
          ::pread(descriptor_, out + done, length - done, static_cast<off_t>(offset + done));
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) cannot("read what was written", count == 0 ? EIO : errno);
      done += static_cast<size_t>(count);
    }
  }

  void sync() override {
    if (sync_descriptor(descriptor_) != 0) cannot("sync");
  }

 private:
  // Lets the disk work while we do, so that `sync` has little left to wait for.
  void start_saving(uint64_t end) {
    if (end < saving_until_ + 8 * mib) return;
#ifdef SYNC_FILE_RANGE_WRITE
    ::sync_file_range(descriptor_, static_cast<off_t>(saving_until_),
                      static_cast<off_t>(end - saving_until_), SYNC_FILE_RANGE_WRITE);
#endif
    saving_until_ = end;
  }

  Life life_;
  int descriptor_;
  uint64_t saving_until_ = 0;
};

class PosixOutput final : public Output {
 public:
  std::unique_ptr<OutputFile> create(const std::string& path) override {
    return std::make_unique<PosixOutputFile>(path, PosixOutputFile::Life::lasting);
  }

  std::unique_ptr<OutputFile> create_scratch(const std::string& path) override {
    return std::make_unique<PosixOutputFile>(path, PosixOutputFile::Life::scratch);
  }

  bool make_folder(const std::string& path) override {
    if (::mkdir(path.c_str(), 0777) == 0) return true;
    if (errno != EEXIST) cannot("make a folder");
    return false;
  }

  void sync_folder(const std::string& path) override {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) cannot("open the folder to sync it");
    const int error = sync_descriptor(descriptor) == 0 ? 0 : errno;
    ::close(descriptor);
    // EINVAL: this file system does not sync folders.
    if (error != 0 && error != EINVAL) cannot("sync the folder", error);
  }

  void rename(const std::string& from, const std::string& to) override {
    if (rename_exclusively(from, to) == 0) return;
    if (errno != EINVAL && errno != ENOSYS && errno != ENOTSUP) cannot("rename");
    // A link is the other way to take a name only if it is free. Folders have none.
    if (link(from, to)) {
      ::unlink(from.c_str());
      return;
    }
    struct stat status{};
    if (::lstat(to.c_str(), &status) == 0) cannot("rename", EEXIST);
    if (::rename(from.c_str(), to.c_str()) != 0) cannot("rename");
  }

  void replace(const std::string& from, const std::string& to) override {
    struct stat old{};
    if (::lstat(to.c_str(), &old) == 0 && S_ISREG(old.st_mode))
      ::chmod(from.c_str(), old.st_mode & 0777);
    if (::rename(from.c_str(), to.c_str()) != 0) cannot("rename");
  }

  bool link(const std::string& from, const std::string& to) override {
    if (::linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), 0) == 0) return true;
    if (errno == EIO || errno == ENOSPC) cannot("link");
    return false;
  }

  void remove_file(const std::string& path) override {
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) cannot("remove a file");
  }

  void remove_folder(const std::string& path) override {
    if (::rmdir(path.c_str()) != 0 && errno != ENOENT && errno != ENOTEMPTY && errno != EEXIST)
      cannot("remove a folder");
  }
};

}  // namespace

std::shared_ptr<Output> local_output() { return std::make_shared<PosixOutput>(); }

}  // namespace pq
