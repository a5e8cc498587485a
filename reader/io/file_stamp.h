#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace pq {

/// What the opaque version of a local file holds.
struct FileStamp {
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
  /// Unlike the time of modification, this is not set back by tools that copy. But it also moves
  /// when the file is linked, renamed or removed, or given to someone else.
  uint64_t status_changed;
  /// Not 0 if the file could be written again within the same tick of the clock, which would leave
  /// no trace. It then makes this version differ from every other.
  uint64_t unsettled_at;

  static FileStamp from_version(const std::string& version);
  std::string version() const;

  /// Throws if the open file, whose stamp is `now`, was written to since it had this one.
  void verify_unchanged(const FileStamp& now,
                        const std::function<bool()>& is_at_its_location) const;
};

[[noreturn]] void refuse_changed_file();
[[noreturn]] void refuse_removed_file();

}  // namespace pq
