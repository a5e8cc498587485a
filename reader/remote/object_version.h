#pragma once

#include <string>
#include <string_view>

#include "reader/base/limits.h"
#include "reader/remote/http/message.h"

namespace pq {

/// What tells one version of a remote object from another, besides its size.
struct ObjectVersion {
  /// How much of an object's end is hashed.
  static constexpr uint64_t hashed_bytes = 8 * kib;

  std::string etag = {};
  std::string last_modified = {};
  /// Many servers make their ETags from the time in seconds, which a quick rewrite leaves alone.
  std::string tail_hash = {};
  /// Set if the headers cannot be relied on. It is new for each look, so nothing read is reused.
  std::string nonce = {};

  /// From a reply whose body ends where the object does.
  static ObjectVersion of(const HttpReply& reply);
  static std::string hash_tail(std::string_view bytes);

  /// As `FileEntry::version`, and back.
  std::string encode() const;
  static ObjectVersion decode(std::string_view text);

  bool is_vouched_for() const { return nonce.empty(); }
  /// Whether the headers that both have are equal.
  bool agrees_with(const HttpReply& reply) const;

  /// Asks for bytes of this version.
  HttpRequest request(Range bytes) const;
};

}  // namespace pq
