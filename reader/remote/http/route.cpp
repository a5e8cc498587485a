#include "reader/remote/http/route.h"

#include "reader/base/error.h"

namespace pq {
namespace {

constexpr int max_redirects = 10;

bool is_redirect(int status) {
  return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

}  // namespace

std::vector<std::string> Route::credentials(HttpRequest::Method method) const {
  return has_left_origin_ ? std::vector<std::string>() : credentials_at_origin(method);
}

bool Route::follow(const HttpReply& reply) {
  const std::string_view location = reply.header("location");
  if (!is_redirect(reply.status) || location.empty()) return false;
  std::optional<Url> target;
  try {
    target = url_.resolve(location);
  } catch (const Error&) {
    target.reset();
  }
  if (!target || target->scheme == Url::Scheme::s3) {
    fail(ErrorKind::io, "a redirect to anything but an http or https URL is not allowed");
  }
  redirect_to(*std::move(target));
  return true;
}

void Route::redirect_to(Url target) {
  if (++redirects_ > max_redirects) {
    fail(ErrorKind::io, "too many redirects: more than ", max_redirects);
  }
  if (url_.scheme == Url::Scheme::https && target.scheme == Url::Scheme::http) {
    fail(ErrorKind::io, "a redirect from https to http is not allowed");
  }
  if (!confinement_.allows(target)) {
    fail(ErrorKind::io, "a redirect to ", quote(without_secrets(target.text())),
         " is not allowed: it is outside the URLs that parquet_restrict() allows");
  }
  has_left_origin_ = has_left_origin_ || !target.has_origin_of(url_);
  url_ = std::move(target);
}

void Route::refuse(const HttpReply& reply) const {
  fail(ErrorKind::io,
       reply.is_missing()  ? "no such file: "
       : reply.is_denied() ? "access denied: "
                           : "",
       "the server answered ", describe_status(reply.status), explain(reply));
}

}  // namespace pq
