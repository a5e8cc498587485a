#pragma once

#include <string>
#include <vector>

#include "reader/io/confinement.h"
#include "reader/io/url.h"
#include "reader/remote/http/message.h"

namespace pq {

/// Where one request goes, as redirects move it, and what credentials it carries there.
class Route {
 public:
  /// `confinement` must outlive it, and is asked about every redirect.
  Route(Url url, const Confinement& confinement)
      : url_(std::move(url)), confinement_(confinement) {}
  Route(const Route&) = delete;
  Route& operator=(const Route&) = delete;
  virtual ~Route() = default;

  const Url& url() const { return url_; }
  bool was_redirected() const { return redirects_ != 0; }
  /// Whether a redirect has led to another scheme, host or port. No credentials are sent after one.
  bool has_left_origin() const { return has_left_origin_; }

  /// The headers that authorise a request for `url()` that is sent now.
  std::vector<std::string> credentials(HttpRequest::Method method) const;

  /// If `reply` says to ask elsewhere, moves there and returns true. Throws where it may not go.
  virtual bool follow(const HttpReply& reply);

  /// The file of certificates to trust, if not the usual one.
  virtual std::string certificate_file() const { return ""; }

  /// Throws the error for a reply that was not the wanted one.
  [[noreturn]] void refuse(const HttpReply& reply) const;

 protected:
  /// Goes where a redirect leads, or throws.
  void redirect_to(Url target);
  /// Starts again at an address of the user's own choosing, which may have the credentials.
  void start_at(Url origin) {
    url_ = std::move(origin);
    has_left_origin_ = false;
  }

 private:
  virtual std::vector<std::string> credentials_at_origin(HttpRequest::Method method) const = 0;
  /// More about a refusal, to follow its status in a message.
  virtual std::string explain(const HttpReply& reply) const = 0;

  Url url_;
  const Confinement& confinement_;
  int redirects_ = 0;
  bool has_left_origin_ = false;
};

}  // namespace pq
