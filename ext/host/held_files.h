#pragma once

#include <map>
#include <memory>

#include "ext/host/running_statements.h"

namespace pq::ext {

/// The files that a view's own statements have looked at. They are held for the rest of the
/// statement that reads the view, so that all of it sees the same ones.
class HeldFiles {
 public:
  /// While one exists, the connection's `holder` is set. Of the views at work for one statement,
  /// the outermost holds.
  class Collecting {
   public:
    Collecting(HeldFiles& files, HeldFiles*& holder) : holder_(holder), outer_(holder) {
      if (outer_ == nullptr || outer_->running_ != files.running_) holder_ = &files;
    }
    Collecting(const Collecting&) = delete;
    Collecting& operator=(const Collecting&) = delete;
    ~Collecting() { holder_ = outer_; }

   private:
    HeldFiles*& holder_;
    HeldFiles* outer_;
  };

  /// Make it when the view starts work.
  explicit HeldFiles(sqlite3* db) : running_(running_statements(db)) {}

  /// Holds the latest for each table. It passes over those of any other statement, such as one
  /// that a function runs. `running` is as it was when the files were asked for.
  void hold(const void* table, const std::shared_ptr<void>& files,
            const RunningStatements& running) {
    if (running.count == 1 || running == running_) by_table_[table] = files;
  }

 private:
  std::optional<RunningStatements> running_;
  std::map<const void*, std::shared_ptr<void>> by_table_;
};

}  // namespace pq::ext
