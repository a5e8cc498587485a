#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "reader/io/url.h"

namespace pq {

struct S3Key {
  std::string id = {};  ///< Empty for unsigned requests.
  std::string secret = {};
  std::string session_token = {};
};

/// The headers that sign a request without a body, by AWS Signature Version 4. The path and query
/// of `url` must be canonical already: encoded by `percent_encode`, with parameters sorted by name.
///
/// libcurl can sign too, but its older versions get queries and unusual keys wrong.
std::vector<std::string> sign_s3_request(std::string_view method, const Url& url, const S3Key& key,
                                         std::string_view region,
                                         std::chrono::system_clock::time_point now);

}  // namespace pq
