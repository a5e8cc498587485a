#include "reader/remote/http/attempts.h"

#include <algorithm>

#include "reader/base/text.h"
#include "reader/base/value.h"

namespace pq {
namespace {

constexpr int max_attempts = 8;
constexpr int max_unanswered_attempts = 2;
// A server that sends less than this within the time-out has stalled.
constexpr uint64_t least_progress_bytes = 1024;
// The pause doubles from this share of the time-out: from 30 ms to 2 s, by default.
constexpr int first_pause_divisor = 512;

bool is_passing(int status) {
  return status == http_status::request_timeout || status == http_status::too_many_requests ||
         (status >= http_status::internal_server_error && status != http_status::not_implemented);
}

}  // namespace

bool Attempts::is_over() const {
  const std::shared_ptr<Exchange> exchange = exchange_.lock();
  return !exchange || exchange->is_done();
}

template <class Step>
void Attempts::guarded(const Step& step) noexcept {
  const std::shared_ptr<Exchange> exchange = exchange_.lock();
  if (!exchange || exchange->is_done()) return;
  try {
    step(*exchange);
  } catch (Error& error) {
    exchange->error_ = std::move(error);
    exchange->is_done_ = true;
  } catch (const std::bad_alloc&) {
    exchange->is_done_ = true;
  }
}

void Attempts::advance(Clock::time_point now, Clock::duration listened) noexcept {
  if (!transfer_) {
    if (now < due_) return;
    stalled_ = {};
    bytes_at_last_progress_ = 0;
    guarded([&](Exchange& exchange) {
      transfer_.emplace(multi_, exchange.request_, *exchange.route_);
      exchange.requests_->add(1);
    });
  } else if (transfer_->received_bytes() >= bytes_at_last_progress_ + least_progress_bytes) {
    stalled_ = {};
    bytes_at_last_progress_ = transfer_->received_bytes();
  } else {
    stalled_ += listened;
    if (stalled_ > timeout_) end_attempt(CURLE_OPERATION_TIMEDOUT);
  }
}

int Attempts::end_attempt(CURLcode result) noexcept {
  int status = 0;
  guarded([&](Exchange& exchange) {
    if (const std::optional<TransferFault> fault = transfer_->fault(result)) {
      return retry_after(*fault, {});
    }
    HttpReply reply = transfer_->take_reply();
    status = reply.status;
    take_reply(exchange, std::move(reply));
  });
  transfer_.reset();
  return status;
}

void Attempts::take_reply(Exchange& exchange, HttpReply reply) {
  if (is_passing(reply.status)) {
    const int64_t asked = parse_integer(reply.header("retry-after")).value_or(0);
    const std::chrono::seconds pause(std::clamp<int64_t>(asked, 0, INT32_MAX));
    retry_after({TransferFault::Kind::passing,
                 concat("the server answered ", describe_status(reply.status))},
                std::min<Clock::duration>(pause, timeout_ / 3));
  } else if (!exchange.route_->follow(reply)) {
    exchange.reply_ = std::move(reply);
    exchange.is_done_ = true;
  }
}

void Attempts::retry_after(const TransferFault& fault, Clock::duration least_pause) {
  if (fault.kind == TransferFault::Kind::lasting) fail(ErrorKind::io, fault.message);
  if (fault.kind == TransferFault::Kind::no_answer) ++unanswered_;
  if (++faults_ == max_attempts || unanswered_ == max_unanswered_attempts) {
    fail(ErrorKind::io, fault.message, "; gave up after ", faults_, " attempts");
  }
  const Clock::time_point now = Clock::now();
  const Clock::duration pause = timeout_ / first_pause_divisor * (1 << (faults_ - 1));
  // Up to half is left out at random, so that requests that failed together return apart.
  const uint64_t random = static_cast<uint64_t>(now.time_since_epoch().count()) * hash_multiplier;
  due_ = now + std::max(least_pause, pause - pause * static_cast<int>(random >> 56) / 512);
}

}  // namespace pq
