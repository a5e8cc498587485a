#include "reader/remote/secrets.h"

#include "reader/base/error.h"
#include "reader/base/text.h"
#include "reader/remote/http/message.h"
#include "reader/remote/s3/settings.h"

namespace pq {
namespace {

std::optional<std::string>* field_named(std::string_view name, Secret& secret) {
  if (secret.prefix.scheme != Url::Scheme::s3) return name == "bearer" ? &secret.bearer : nullptr;
  if (name == "key_id") return &secret.key_id;
  if (name == "secret") return &secret.secret;
  if (name == "session_token") return &secret.session_token;
  if (name == "region") return &secret.region;
  if (name == "endpoint") return &secret.endpoint;
  return nullptr;
}

}  // namespace

Secret Secret::parse(std::string_view prefix, std::span<const std::string> settings) {
  Secret parsed;
  parsed.prefix = Url::parse(prefix);
  if (!parsed.prefix.path.ends_with('/')) parsed.prefix.path += '/';
  for (size_t i = 0; i < settings.size(); ++i) {
    const std::string_view setting = settings[i];
    const size_t equals = setting.find('=');
    const std::string name = ascii_lower(trim(setting.substr(0, equals)));
    std::optional<std::string>* field = field_named(name, parsed);
    if (field == nullptr || equals == std::string_view::npos) {
      fail(ErrorKind::usage, "parquet_secret: setting ", i + 1,
           " is unknown; write name=value, with ",
           "key_id, secret, session_token, region or endpoint for S3, or bearer for HTTP");
    }
    *field = trim(setting.substr(equals + 1));
    if (!is_header_text(**field)) {
      fail(ErrorKind::usage, "parquet_secret: ", name, " may hold only printable ASCII");
    }
  }
  const auto is_given = [](const std::optional<std::string>& field) {
    return field && !field->empty();
  };
  if (is_given(parsed.key_id) != is_given(parsed.secret) ||
      (is_given(parsed.session_token) && !is_given(parsed.key_id))) {
    fail(ErrorKind::usage, "parquet_secret: a key needs both key_id and secret");
  }
  if (parsed.region) check_region(*parsed.region);
  if (is_given(parsed.endpoint)) parse_endpoint(*parsed.endpoint);
  return parsed;
}

void Secrets::add(Secret secret) {
  const std::lock_guard lock(mutex_);
  secrets_.reserve(secrets_.size() + 1);
  std::erase_if(secrets_, [&](const Secret& old) {
    return old.prefix.has_origin_of(secret.prefix) && old.prefix.path == secret.prefix.path;
  });
  secrets_.push_back(std::move(secret));
}

std::optional<Secret> Secrets::find(const Url& url) const {
  const std::lock_guard lock(mutex_);
  const Secret* best = nullptr;
  for (const Secret& secret : secrets_) {
    if (!secret.prefix.contains(url)) continue;
    if (best == nullptr || secret.prefix.path.size() > best->prefix.path.size()) best = &secret;
  }
  return best != nullptr ? std::optional(*best) : std::nullopt;
}

}  // namespace pq
