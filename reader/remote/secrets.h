#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reader/io/url.h"

namespace pq {

/// How to reach the URLs below `prefix`.
struct Secret {
  Url prefix;
  std::optional<std::string> key_id;
  std::optional<std::string> secret;
  std::optional<std::string> session_token;
  std::optional<std::string> region;
  std::optional<std::string> endpoint;
  std::optional<std::string> bearer;

  /// Each setting is `name=value`. No error repeats a setting, since any part may be the secret.
  static Secret parse(std::string_view prefix, std::span<const std::string> settings);
};

/// One connection's secrets. Thread-safe.
class Secrets {
 public:
  /// Replaces any for the same prefix.
  void add(Secret secret);
  /// The one with the longest prefix that contains `url`.
  std::optional<Secret> find(const Url& url) const;

 private:
  mutable std::mutex mutex_;
  std::vector<Secret> secrets_;
};

}  // namespace pq
