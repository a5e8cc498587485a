// The syntax of URLs, after RFC 3986.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pq {

/// An `http`, `https` or `s3` URL in normal form, so that equal places have equal parts.
struct Url {
  enum class Scheme : uint8_t { http, https, s3 };

  Scheme scheme = Scheme::https;
  std::string host;   ///< On S3, the bucket.
  uint16_t port = 0;  ///< 0 for the scheme's default.
  /// Starts with `/`, and has no `.` or `..`. On HTTP it is percent-encoded; on S3 it is the key as
  /// written, where `%`, `?` and `#` are ordinary characters.
  std::string path = "/";
  std::string query = {};  ///< Without its `?`.

  /// Throws if `text` is no such URL, or holds a user's name or password.
  static Url parse(std::string_view text);
  /// Where a link or a redirect from here leads. Throws as `parse` does.
  Url resolve(std::string_view reference) const;

  /// The host, and the port unless it is the default.
  std::string authority() const;
  std::string text() const;

  bool has_origin_of(const Url& other) const;
  /// Whether `other` is this URL or lies below it, by whole segments. Queries are ignored.
  bool contains(const Url& other) const;
};

/// Whether `path` starts with a scheme that `Url` has.
bool is_url(std::string_view path);
/// Whether it starts with `http://` or `https://`. Such a path is one file, and has no wildcards.
bool is_http_url(std::string_view path);

/// `path` without the parts of an HTTP URL that may be secret: the user, password and query.
std::string without_secrets(std::string_view path);

/// The path that a `file://` URL names, or any other `path` unchanged.
std::string without_file_scheme(const std::string& path);

/// Escapes every byte but letters, digits, `-._~` and those in `kept`.
std::string percent_encode(std::string_view text, std::string_view kept = "");

}  // namespace pq
