#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "reader/lake/hudi/commit_metadata.h"
#include "reader/lake/table_folder.h"

namespace pq::hudi {

struct CompletedCommit {
  std::string file_name;
  std::string completed_at;  ///< An instant, or empty before table version 8.
  CommitMetadata metadata;
};

/// The active timeline: a table's recent writes, by their instants, which sort as text.
///
/// Hudi archives only completed instants, oldest first, and only once the file groups that they
/// replaced are gone. So whatever was written before the active timeline starts is committed, and
/// the archive need not be read.
class Timeline {
 public:
  /// `names` are those in `place`. Reads each completed commit.
  Timeline(const TableFolder& folder, const Place& place, const std::vector<std::string>& names);

  const std::map<std::string, CompletedCommit>& commits() const { return commits_; }

  bool is_archived(const std::string& instant) const {
    return instant < start_ && !commits_.contains(instant) && !unfinished_.contains(instant);
  }
  bool is_committed(const std::string& instant) const {
    return commits_.contains(instant) || is_archived(instant);
  }

  /// Whether a write failed or is under way, so that files may exist which no commit names.
  bool has_abandoned_writes() const { return !unfinished_.empty() || has_rollbacks_; }

 private:
  void read_commits(const TableFolder& folder, const Place& place);

  std::map<std::string, CompletedCommit> commits_;
  std::set<std::string> unfinished_;
  std::string start_;
  bool has_rollbacks_ = false;
};

}  // namespace pq::hudi
