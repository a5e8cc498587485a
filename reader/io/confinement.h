#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "reader/io/url.h"

namespace pq {

/// The folders and URLs that reads are confined to. At first every path is allowed. Thread-safe.
class Confinement {
 public:
  /// From now on allows only what is both allowed already and inside one of `places`: prefixes of
  /// URLs, and folders, which must exist. A file stands for itself alone.
  void narrow(const std::vector<std::string>& places);

  bool is_active() const { return times_narrowed_ != 0; }
  /// Whoever keeps what it read under a smaller count must check it again.
  size_t times_narrowed() const { return times_narrowed_; }

  /// Whether absolute `location` lies inside, once links and `..` are resolved. The answer does
  /// not reveal whether a path outside exists.
  bool allows(const std::string& location) const;
  bool allows(const Url& url) const;

  /// Throws an error that names `shown_path` unless `allows(location)`.
  void check(const std::string& location, const std::string& shown_path) const;

  [[noreturn]] static void refuse(const std::string& shown_path);

 private:
  std::vector<std::string> narrowed_folders(const std::vector<std::string>& places) const;
  std::vector<Url> narrowed_urls(const std::vector<std::string>& places) const;
  std::set<std::string> narrowed_shares(const std::vector<std::string>& places,
                                        const std::vector<std::string>& folders) const;
  bool may_look_at(const std::string& location) const;
  bool allows_path(const std::string& location) const;
  bool contains(const std::string& resolved) const;
  bool contains(const Url& url) const;

  mutable std::mutex mutex_;
  std::atomic<size_t> times_narrowed_ = 0;
  std::vector<std::string> folders_;  // Resolved.
  std::set<std::string> shares_;      // The only ones on which a path may be resolved.
  std::vector<Url> urls_;
};

}  // namespace pq
