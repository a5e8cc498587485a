#pragma once

#include <string>
#include <vector>

namespace pq {

/// The folders that reads are confined to. At first every path is allowed.
class Confinement {
 public:
  /// From now on allows only what is both allowed already and inside one of `folders`, which
  /// must exist. A file stands for itself alone.
  void narrow(const std::vector<std::string>& folders);

  bool is_active() const { return active_; }

  /// Whether absolute `location` lies inside, once links and `..` are resolved. The answer does
  /// not reveal whether a path outside exists.
  bool allows(const std::string& location) const;

  /// Throws an error that names `shown_path` unless `allows(location)`.
  void check(const std::string& location, const std::string& shown_path) const;

  [[noreturn]] static void refuse(const std::string& shown_path);

 private:
  bool contains(const std::string& resolved) const;

  bool active_ = false;
  std::vector<std::string> folders_;  // Resolved.
};

}  // namespace pq
