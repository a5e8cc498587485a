#include "reader/remote/http_file_system.h"

#include "reader/remote/object_probe.h"

namespace pq {
namespace {

class HttpRoute final : public Route {
 public:
  /// `shortcut` is where `url` last redirected to. Going straight there halves the round trips.
  HttpRoute(const Url& url, const std::optional<Url>& shortcut, std::optional<Secret> secret,
            const Confinement& confinement)
      : Route(url, confinement), secret_(std::move(secret)) {
    if (!shortcut) return;
    long_way_ = url;
    redirect_to(*shortcut);
  }

  bool follow(const HttpReply& reply) override {
    // What a redirect gives is often signed, and soon expires.
    if (long_way_ &&
        (reply.is_denied() || reply.is_missing() || reply.status == http_status::bad_request)) {
      start_at(*std::exchange(long_way_, std::nullopt));
      return true;
    }
    return Route::follow(reply);
  }

 private:
  bool has_token() const { return secret_ && secret_->bearer && secret_->prefix.contains(url()); }

  std::vector<std::string> credentials_at_origin(HttpRequest::Method /*method*/) const override {
    if (!has_token()) return {};
    return {"Authorization: Bearer " + *secret_->bearer};
  }

  std::string explain(const HttpReply& reply) const override {
    const bool lacks_token = reply.status == http_status::unauthorized && !has_token();
    return lacks_token ? "; parquet_secret() can give it a bearer token" : "";
  }

  std::optional<Secret> secret_;
  std::optional<Url> long_way_;
};

}  // namespace

class HttpFileSystem::FileOrNothing final : public Inspection {
 public:
  explicit FileOrNothing(ObjectProbe probe) : probe_(std::move(probe)) {}

  PathInfo finish() override {
    if (const std::optional<KnownObject> object = probe_.finish()) return object->info();
    const Exchange& refusal = probe_.refusal();
    if (!refusal.reply().is_missing()) refusal.route().refuse(refusal.reply());
    return {};
  }

 private:
  ObjectProbe probe_;
};

std::shared_ptr<RemoteFileSystem::Inspection> HttpFileSystem::start_inspection(
    const std::string& location, const Url& url) const {
  return std::make_shared<FileOrNothing>(
      ObjectProbe(location, requester_of(url, std::nullopt), downloads()));
}

Requester HttpFileSystem::requester_of(const Url& url, std::optional<Url> shortcut) const {
  return requester([&confinement = *network().confinement, url, shortcut = std::move(shortcut),
                    secret = network().secrets.find(url)] {
    return std::make_unique<HttpRoute>(url, shortcut, secret, confinement);
  });
}

std::vector<FolderEntry> HttpFileSystem::list(const std::string& folder) const {
  fail(ErrorKind::unsupported, quote(without_secrets(folder)), ": HTTP cannot list a folder");
}

std::shared_ptr<const File> HttpFileSystem::open(const FileEntry& entry) const {
  const auto known = downloads().known(entry.location);
  return open_with(
      entry, requester_of(Url::parse(entry.location), known ? known->redirected_to : std::nullopt));
}

}  // namespace pq
