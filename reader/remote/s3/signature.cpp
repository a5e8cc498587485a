#include "reader/remote/s3/signature.h"

#include <sha2.h>

#include <array>
#include <cstdio>

#include "reader/base/error.h"
#include "reader/base/text.h"

namespace pq {
namespace {

std::string sha256(std::string_view bytes) {
  SHA2_CTX state;
  SHA256Init(&state);
  SHA256Update(&state, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256Final(reinterpret_cast<uint8_t*>(digest.data()), &state);
  return digest;
}

// RFC 2104.
std::string hmac(std::string key, std::string_view message) {
  if (key.size() > SHA256_BLOCK_LENGTH) key = sha256(key);
  key.resize(SHA256_BLOCK_LENGTH);
  const auto masked = [&](char mask) {
    std::string pad = key;
    for (char& byte : pad) byte = static_cast<char>(byte ^ mask);
    return pad;
  };
  return sha256(masked(0x5c) + sha256(concat(masked(0x36), message)));
}

std::string hex(std::string_view bytes) {
  std::string out;
  for (const char c : bytes) {
    const auto byte = static_cast<uint8_t>(c);
    out += {lower_hex_digits[byte >> 4], lower_hex_digits[byte & 15]};
  }
  return out;
}

// As 20130524T000000Z.
std::string format_time(std::chrono::system_clock::time_point now) {
  const auto midnight = std::chrono::floor<std::chrono::days>(now);
  const std::chrono::year_month_day date(midnight);
  const auto seconds = static_cast<int>((now - midnight) / std::chrono::seconds(1));
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), "%04d%02u%02uT%02d%02d%02dZ",
                static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                static_cast<unsigned>(date.day()), seconds / 3600, seconds / 60 % 60, seconds % 60);
  return text.data();
}

}  // namespace

std::vector<std::string> sign_s3_request(std::string_view method, const Url& url, const S3Key& key,
                                         std::string_view region,
                                         std::chrono::system_clock::time_point now) {
  const std::string time = format_time(now);
  const std::string day = time.substr(0, time.find('T'));
  const std::string body_hash = hex(sha256(""));

  // In order of name.
  std::vector<std::pair<std::string_view, std::string>> signed_headers = {
      {"host", url.authority()}, {"x-amz-content-sha256", body_hash}, {"x-amz-date", time}};
  if (!key.session_token.empty()) {
    signed_headers.emplace_back("x-amz-security-token", key.session_token);
  }
  std::vector<std::string> headers;
  std::string canonical_headers;
  std::string names;
  for (const auto& [name, value] : signed_headers) {
    headers.push_back(concat(name, ": ", value));
    canonical_headers += concat(name, ":", value, "\n");
    names += concat(names.empty() ? "" : ";", name);
  }

  const std::string request = concat(method, "\n", url.path, "\n", url.query, "\n",
                                     canonical_headers, "\n", names, "\n", body_hash);
  const std::string scope = concat(day, "/", region, "/s3/aws4_request");
  const std::string signing_key =
      hmac(hmac(hmac(hmac("AWS4" + key.secret, day), region), "s3"), "aws4_request");
  const std::string signature = hmac(
      signing_key, concat("AWS4-HMAC-SHA256\n", time, "\n", scope, "\n", hex(sha256(request))));
  headers.push_back(concat("Authorization: AWS4-HMAC-SHA256 Credential=", key.id, "/", scope,
                           ", SignedHeaders=", names, ", Signature=", hex(signature)));
  return headers;
}

}  // namespace pq
