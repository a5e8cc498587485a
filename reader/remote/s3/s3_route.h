#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "reader/remote/http/route.h"
#include "reader/remote/s3/settings.h"

namespace pq {

/// The regions that buckets turned out to be in, so that each costs one redirect. Thread-safe.
class BucketRegions {
 public:
  void learn(const std::string& bucket, const S3Settings& settings);
  /// Changes `settings.region` if a better one is known.
  void correct(const std::string& bucket, S3Settings& settings) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> regions_;
};

/// A signed request to a bucket, which follows the bucket to its region.
class S3Route final : public Route {
 public:
  /// `object` is an `s3://` URL, with a canonical query if any. `regions` must outlive the route.
  S3Route(Url object, S3Settings settings, BucketRegions& regions, const Confinement& confinement);

  bool follow(const HttpReply& reply) override;
  std::string certificate_file() const override { return settings_.certificate_file; }

 private:
  std::vector<std::string> credentials_at_origin(HttpRequest::Method method) const override;
  std::string explain(const HttpReply& reply) const override;
  void go_to_region();

  Url object_;
  S3Settings settings_;
  BucketRegions& regions_;
  bool has_changed_region_ = false;
};

}  // namespace pq
