#pragma once

#include <optional>
#include <string>

#include "reader/io/url.h"
#include "reader/remote/s3/signature.h"
#include "reader/remote/secrets.h"

namespace pq {

/// How to reach one bucket.
struct S3Settings {
  S3Key key = {};
  std::string region = "us-east-1";
  std::optional<Url> endpoint = std::nullopt;  ///< Empty for AWS itself.
  std::string certificate_file = {};

  /// Takes each of the key, the region and the endpoint from the first that has it: `secret`, the
  /// environment, or the profile in `~/.aws`. Nothing is asked of the network.
  static S3Settings find(const std::optional<Secret>& secret);

  /// The HTTP address of an `s3://` URL.
  Url address_of(const Url& object) const;
};

/// A region becomes part of a host's name, so it may hold only letters, digits, `-` and `_`.
bool is_region(std::string_view text);
void check_region(std::string_view text);

/// Without a scheme, an endpoint is taken as `https`.
Url parse_endpoint(const std::string& text);

}  // namespace pq
