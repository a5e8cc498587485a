#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reader/base/error.h"
#include "reader/io/file.h"

namespace pq {

class FileSystem;

enum class PathType : uint8_t { missing, broken_link, file, folder, special };

/// What a location leads to, through any links.
struct PathInfo {
  PathType type = PathType::missing;
  bool is_link = false;
  uint64_t size = 0;
  /// Opaque. A file's differs whenever its contents may; a folder's tells it from other folders.
  std::string version;
};

struct FolderEntry {
  std::string name;
  std::optional<PathInfo> info;  ///< Set if the listing gave it at no further cost.
};

/// A file that was found, and the version that it had then.
struct FileEntry {
  std::string path;      ///< As users see it.
  std::string location;  ///< Absolute, so that a change of folder does not lose the file.
  uint64_t size = 0;
  std::string version;
  std::shared_ptr<const FileSystem> system;

  /// Opens this version of the file, or throws.
  std::shared_ptr<const File> open() const;

  bool operator==(const FileEntry&) const = default;
};

/// The one door to wherever files are kept. It knows nothing of confinement. Thread-safe.
class FileSystem {
 public:
  FileSystem() = default;
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;
  virtual ~FileSystem() = default;

  /// A loop of links leads nowhere.
  virtual PathInfo inspect(const std::string& location) const = 0;
  /// In no particular order.
  virtual std::vector<FolderEntry> list(const std::string& folder) const = 0;
  /// As `FileEntry::open`. Never blocks on a pipe.
  virtual std::shared_ptr<const File> open(const FileEntry& entry) const = 0;
};

inline std::shared_ptr<const File> FileEntry::open() const { return system->open(*this); }

[[noreturn]] inline void refuse_special(const std::string& shown_path) {
  fail(ErrorKind::io, quote(shown_path), ": not a regular file; pipes and devices cannot be read");
}

/// The files of this computer.
std::shared_ptr<const FileSystem> make_local_file_system();

}  // namespace pq
