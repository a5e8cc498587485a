#pragma once

#include <cstdint>
#include <vector>

namespace pq {
class Append;
}

namespace pq::ext {

/// The writing that a connection has under way.
struct OpenWrites {
  bool is_exporting = false;

  /// Oldest first. ALTER TABLE connects a table again, and the new instance must find the rows of
  /// the old one, which stays in the transaction.
  std::vector<Append*> appends;
  /// Grows whenever one of them may have added files to a folder, or removed them.
  uint64_t folder_changes = 0;
};

}  // namespace pq::ext
