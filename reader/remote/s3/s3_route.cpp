#include "reader/remote/s3/s3_route.h"

#include <algorithm>

#include "reader/base/error.h"
#include "reader/base/text.h"
#include "reader/remote/s3/replies.h"

namespace pq {
namespace {

constexpr size_t max_code_bytes = 40;

// Buckets of one name at different endpoints have nothing in common.
std::string bucket_at_endpoint(const std::string& bucket, const S3Settings& settings) {
  return concat(settings.endpoint ? settings.endpoint->text() : "", " ", bucket);
}

}  // namespace

void BucketRegions::learn(const std::string& bucket, const S3Settings& settings) {
  const std::lock_guard lock(mutex_);
  regions_[bucket_at_endpoint(bucket, settings)] = settings.region;
}

void BucketRegions::correct(const std::string& bucket, S3Settings& settings) const {
  const std::lock_guard lock(mutex_);
  const auto found = regions_.find(bucket_at_endpoint(bucket, settings));
  if (found != regions_.end()) settings.region = found->second;
}

S3Route::S3Route(Url object, S3Settings settings, BucketRegions& regions,
                 const Confinement& confinement)
    : Route(Url(), confinement),
      object_(std::move(object)),
      settings_(std::move(settings)),
      regions_(regions) {
  regions_.correct(object_.host, settings_);
  go_to_region();
}

void S3Route::go_to_region() {
  Url address = settings_.address_of(object_);
  address.query = object_.query;
  start_at(std::move(address));
}

// The wrong region's host answers 301 or 307, and a signature for the wrong region gets 400.
bool S3Route::follow(const HttpReply& reply) {
  if (reply.is_success()) return false;
  std::string region(reply.header("x-amz-bucket-region"));
  if (region.empty()) region = s3_error_field(view(reply.body), "Region");
  if (has_changed_region_ || has_left_origin() || region == settings_.region ||
      !is_region(region)) {
    return Route::follow(reply);
  }
  has_changed_region_ = true;
  settings_.region = std::move(region);
  regions_.learn(object_.host, settings_);
  go_to_region();
  return true;
}

std::vector<std::string> S3Route::credentials_at_origin(HttpRequest::Method method) const {
  if (settings_.key.id.empty()) return {};
  return sign_s3_request(method == HttpRequest::Method::head ? "HEAD" : "GET", url(), settings_.key,
                         settings_.region, std::chrono::system_clock::now());
}

// Only the error's code is shown, because its message may repeat the key or the token.
std::string S3Route::explain(const HttpReply& reply) const {
  const std::string code = s3_error_field(view(reply.body), "Code");
  const bool is_word = !code.empty() && code.size() <= max_code_bytes &&
                       std::all_of(code.begin(), code.end(), [](char c) {
                         return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
                       });
  const bool lacks_key = reply.is_denied() && settings_.key.id.empty();
  return concat(is_word ? ": " + code : "",
                lacks_key ? "; no key is set, so the request was unsigned" : "");
}

}  // namespace pq
