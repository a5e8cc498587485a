#include "reader/remote/s3/settings.h"

#include <algorithm>

#include "reader/base/error.h"
#include "reader/base/text.h"
#include "reader/io/system.h"
#include "reader/remote/http/message.h"
#include "reader/remote/s3/profile.h"

namespace pq {
namespace {

bool is_lower_label(std::string_view text) {
  return std::all_of(text.begin(), text.end(),
                     [](char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || c == '-'; });
}

std::optional<std::string> first_variable(const char* preferred, const char* other) {
  std::optional<std::string> value = environment_variable(preferred);
  return value ? value : environment_variable(other);
}

std::optional<S3Key> key_of_environment() {
  const auto id = environment_variable("AWS_ACCESS_KEY_ID");
  if (!id) return std::nullopt;
  return S3Key{.id = *id,
               .secret = environment_variable("AWS_SECRET_ACCESS_KEY").value_or(""),
               .session_token = environment_variable("AWS_SESSION_TOKEN").value_or("")};
}

S3Key key_of(AwsProfile& profile) {
  return {.id = profile.find("aws_access_key_id").value_or(""),
          .secret = profile.find("aws_secret_access_key").value_or(""),
          .session_token = profile.find("aws_session_token").value_or("")};
}

}  // namespace

S3Settings S3Settings::find(const std::optional<Secret>& secret) {
  std::optional<S3Key> key = key_of_environment();
  std::optional<std::string> region = first_variable("AWS_REGION", "AWS_DEFAULT_REGION");
  std::optional<std::string> endpoint = first_variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
  if (secret && secret->key_id) {
    key = {.id = *secret->key_id,
           .secret = secret->secret.value_or(""),
           .session_token = secret->session_token.value_or("")};
  }
  if (secret && secret->region) region = secret->region;
  if (secret && secret->endpoint) endpoint = secret->endpoint;

  AwsProfile profile;
  if (!key) profile.check_exists();
  if (!region) region = profile.find("region");
  if (!endpoint) endpoint = profile.find("endpoint_url");

  S3Settings settings;
  settings.key = key ? *std::move(key) : key_of(profile);
  if (!settings.key.id.empty() && settings.key.secret.empty()) {
    fail(ErrorKind::usage, "an access key is set without its AWS_SECRET_ACCESS_KEY");
  }
  if (!is_header_text(settings.key.id) || !is_header_text(settings.key.session_token)) {
    fail(ErrorKind::usage, "an access key and a session token may hold only printable ASCII");
  }
  if (region) settings.region = *region;
  check_region(settings.region);
  if (endpoint && !endpoint->empty()) settings.endpoint = parse_endpoint(*endpoint);
  settings.certificate_file = environment_variable("AWS_CA_BUNDLE").value_or("");
  return settings;
}

Url S3Settings::address_of(const Url& object) const {
  const std::string key_path = percent_encode(object.path, "/");
  Url address = endpoint.value_or(Url());
  if (!endpoint) {
    address.host = concat("s3.", region, ".amazonaws.com", region.starts_with("cn-") ? ".cn" : "");
    // AWS's certificate covers only one label before its own name.
    if (is_lower_label(object.host)) {
      address.host = concat(object.host, ".", address.host);
      address.path = key_path;
      return address;
    }
  }
  if (!address.path.ends_with('/')) address.path += '/';
  address.path += object.host + key_path;
  return address;
}

bool is_region(std::string_view text) {
  return !text.empty() && percent_encode(text) == text &&
         text.find_first_of(".~") == std::string_view::npos;
}

void check_region(std::string_view text) {
  if (!is_region(text)) fail(ErrorKind::usage, "a region must be a name such as eu-west-1");
}

Url parse_endpoint(const std::string& text) {
  Url endpoint = Url::parse(text.find("://") == std::string::npos ? "https://" + text : text);
  if (endpoint.scheme == Url::Scheme::s3 || !endpoint.query.empty()) {
    fail(ErrorKind::usage, "an endpoint must be an http or https URL without a query");
  }
  return endpoint;
}

}  // namespace pq
