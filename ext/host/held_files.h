#pragma once

#include <map>
#include <memory>

namespace pq::ext {

/// The files that a view's own statements have looked at. They are held for the rest of the
/// statement that reads the view, so that all of it sees the same ones.
class HeldFiles {
 public:
  /// While one exists, the connection's `holder` is set. The outermost view is the one that holds.
  class Collecting {
   public:
    Collecting(HeldFiles& files, HeldFiles*& holder) : holder_(holder), outer_(holder) {
      if (outer_ == nullptr) holder_ = &files;
    }
    Collecting(const Collecting&) = delete;
    Collecting& operator=(const Collecting&) = delete;
    ~Collecting() { holder_ = outer_; }

   private:
    HeldFiles*& holder_;
    HeldFiles* outer_;
  };

  /// Holds only the first that it is given for each table.
  void hold(const void* table, const std::shared_ptr<void>& files) {
    by_table_.try_emplace(table, files);
  }

 private:
  std::map<const void*, std::shared_ptr<void>> by_table_;
};

}  // namespace pq::ext
