#pragma once

#include "reader/scan/snapshot.h"

namespace pq {

/// A file that has been read already, and of which nothing else is known.
class OpenFile final : public SnapshotFile {
 public:
  explicit OpenFile(TableFile file) : SnapshotFile(std::move(file)) {}

  const std::string& path() const override { return opened().file->entry().path; }
  std::optional<uint64_t> rows() const override { return opened().file->footer().total_rows(); }
  Zone zone(size_t /*column*/, ZoneText& /*text*/) const override { return {}; }

 private:
  TableFile open() const override { return opened(); }
};

}  // namespace pq
