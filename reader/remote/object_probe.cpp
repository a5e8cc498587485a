#include "reader/remote/object_probe.h"

#include <algorithm>

namespace pq {
namespace {

// Holds the footer of most files, and takes less time to send than a round trip does.
constexpr uint64_t first_tail_bytes = 256 * kib;
// Below this, taking a whole object costs less than asking again for a part.
constexpr uint64_t least_bytes_to_ask_again = 4 * mib;

}  // namespace

ObjectProbe::ObjectProbe(std::string location, Requester requester, Downloads& downloads)
    : location_(std::move(location)),
      requester_(std::move(requester)),
      downloads_(downloads),
      known_(downloads.known(location_)) {
  const bool is_familiar = known_ && ObjectVersion::decode(known_->version).is_vouched_for();
  has_sent_head_ = is_familiar && known_->ignores_ranges;
  exchange_ =
      requester_.start(has_sent_head_ ? HttpRequest{.method = HttpRequest::Method::head}
                                      : request_for_tail(is_familiar ? ObjectVersion::hashed_bytes
                                                                     : first_tail_bytes));
}

HttpRequest ObjectProbe::request_for_tail(uint64_t bytes) const {
  return {
      .headers = {concat("Range: bytes=-", bytes)},
      .max_body_bytes = downloads_.max_whole_bytes(),
      .max_body_bytes_if_ranged = std::min(downloads_.max_whole_bytes(), least_bytes_to_ask_again)};
}

const HttpReply& ObjectProbe::ask(HttpRequest request) {
  exchange_ = requester_.fetch(std::move(request));
  return exchange_->reply();
}

bool ObjectProbe::is_refused() const {
  return exchange_->reply().is_missing() || exchange_->reply().is_denied();
}

std::optional<KnownObject> ObjectProbe::finish() {
  const HttpReply& first = requester_.client().wait(exchange_);
  if (has_sent_head_) {
    const bool is_same =
        first.is_success() &&
        !(first.header("etag").empty() && first.header("last-modified").empty()) &&
        ObjectVersion::decode(known_->version).agrees_with(first) &&
        (first.is_compressed() || first.content_length().value_or(known_->size) == known_->size);
    if (is_same) return *known_;
    ask(request_for_tail(first_tail_bytes));
  }
  if (is_refused()) return std::nullopt;
  std::optional<KnownObject> object = accept();
  if (!object && !exchange_->reply().is_compressed()) object = ask_without_suffix();
  if (!object) object = ask_for_whole();
  downloads_.remember(location_, *object);
  return object;
}

// Some servers take only ranges that give both ends, and some send less than was asked for.
std::optional<KnownObject> ObjectProbe::ask_without_suffix() {
  const ObjectVersion any;
  std::optional<ContentRange> seen = exchange_->reply().content_range();
  const uint64_t tail_bytes = seen ? ObjectVersion::hashed_bytes : first_tail_bytes;
  if (!seen) seen = ask(any.request({0, 1})).content_range();
  if (!seen) return std::nullopt;
  ask(any.request({seen->total - std::min(seen->total, tail_bytes), seen->total}));
  return accept();
}

KnownObject ObjectProbe::ask_for_whole() {
  const HttpReply& reply =
      ask({.max_body_bytes = downloads_.max_whole_bytes(), .decompress = true});
  if (reply.status != http_status::ok) exchange_->route().refuse(reply);
  if (reply.is_too_large) refuse_whole(downloads_.max_whole_bytes());
  return *accept();
}

std::optional<KnownObject> ObjectProbe::accept() {
  const HttpReply& reply = exchange_->reply();
  if (!reply.is_success() || reply.is_too_large) return std::nullopt;
  Range bytes = {0, reply.body.size()};
  if (reply.status == http_status::partial_content) {
    const std::optional<ContentRange> range = reply.content_range();
    if (!range || range->bytes.end != range->total || range->bytes.size() != reply.body.size() ||
        range->bytes.size() < std::min(range->total, ObjectVersion::hashed_bytes)) {
      return std::nullopt;
    }
    bytes = range->bytes;
  }
  ObjectVersion version = ObjectVersion::of(reply);
  // S3's tags follow the contents, and its listings give nothing else.
  if (!is_http_url(location_) && !version.etag.empty()) version = {.etag = version.etag};

  KnownObject object = {
      .size = bytes.end,
      .version = version.encode(),
      .ignores_ranges = reply.status == http_status::ok &&
                        (bytes.size() > first_tail_bytes || reply.is_compressed())};
  if (exchange_->route().was_redirected()) object.redirected_to = exchange_->route().url();
  const std::string name = Downloads::name_of(location_, object.size, object.version);
  if (bytes.size() != 0 && !downloads_.ranges().missing(name, Ranges(bytes)).empty()) {
    downloads_.ranges().put(name,
                            std::make_shared<Segment>(bytes, exchange_, Segment::State::checked));
  }
  return object;
}

void refuse_whole(uint64_t limit) {
  fail(ErrorKind::limit, "the server ignores ranges, and the file exceeds the limit of ",
       limit / mib, " MiB for reading it whole, which is half of memory=");
}

}  // namespace pq
