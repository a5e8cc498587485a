#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "reader/base/buffer.h"

namespace pq {

/// Tells one version of a file from another.
struct FileStamp {
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  int64_t modified_seconds = 0;
  int64_t modified_nanoseconds = 0;

  bool operator==(const FileStamp&) const = default;
};

/// A file that was found, and the version that it had then.
struct FileEntry {
  std::string path;      ///< As users see it.
  std::string location;  ///< Absolute, so that a change of folder does not lose the file.
  FileStamp stamp;

  bool operator==(const FileEntry&) const = default;
};

/// Positional reads of one version of a file. Thread-safe.
class File {
 public:
  File() = default;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File() = default;

  virtual uint64_t size() const = 0;

  /// Replaces `out` with exactly `length` bytes. A range outside the file is an `Error`, raised
  /// before anything is allocated.
  void read(uint64_t offset, uint64_t length, Buffer<char>& out) const;

  /// Throws if the file was written to since it was found, which makes what was read unreliable.
  virtual void verify_unchanged() const = 0;

 private:
  virtual void read_exactly(uint64_t offset, size_t length, char* out) const = 0;
};

/// Opens the version of the file that `entry` describes, or throws. Never blocks.
std::shared_ptr<const File> open_file(const FileEntry& entry);

}  // namespace pq
