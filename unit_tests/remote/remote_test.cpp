#include <random>

#include "reader/io/url.h"
#include "reader/remote/http/message.h"
#include "reader/remote/range_cache.h"
#include "reader/remote/s3/settings.h"
#include "reader/remote/s3/signature.h"
#include "unit_tests/support.h"

namespace pq::test {

TEST_CASE("a URL has one normal form") {
  const auto normal = [](std::string_view text) { return Url::parse(text).text(); };
  CHECK(normal("HTTPS://Example.COM:443") == "https://example.com/");
  CHECK(normal("http://h:8080/a/./b/../%7ec%2f d%?x=%2f y#z") ==
        "http://h:8080/a/~c%2F%20d%25?x=%2f%20y");
  CHECK(normal("http://[::1]:80/../a/..") == "http://[::1]/");
  CHECK(normal("http://h/a\r\nb") == "http://h/a%0D%0Ab");
  CHECK(normal("s3://Bucket/a//%41?#/b/../c") == "s3://Bucket/a//%41?#/c");
  for (const char* text : {"http://", "http://a b/", "http://h:0/", "http://a@h/", "http://h\\@a/",
                           "s3:///key", "s3://../key", "s3://a:1/key", "ftp://h/"}) {
    CHECK_THROWS_AS(Url::parse(text), Error);
  }
}

TEST_CASE("references resolve as in RFC 3986") {
  const Url base = Url::parse("http://a/b/c/d;p?q");
  const auto target = [&](std::string_view reference) { return base.resolve(reference).text(); };
  CHECK(target("g") == "http://a/b/c/g");
  CHECK(target("/g") == "http://a/g");
  CHECK(target("//g") == "http://g/");
  CHECK(target("?y") == "http://a/b/c/d;p?y");
  CHECK(target("../../../g?y:z") == "http://a/g?y:z");
  CHECK(target("https://b/") == "https://b/");
}

TEST_CASE("any URL that parses is in normal form when printed") {
  std::mt19937 random(1);
  constexpr std::string_view alphabet = "/./%2eEa?#\\ @:";
  for (int round = 0; round < 5000; ++round) {
    std::string text = round % 2 == 0 ? "http://h/" : "s3://b/";
    while (random() % 12 != 0) text += alphabet[random() % alphabet.size()];
    const std::string normal = Url::parse(text).text();
    CHECK(Url::parse(normal).text() == normal);
  }
}

TEST_CASE("AWS's addresses name the bucket in the host where its certificate allows") {
  const auto address = [](const S3Settings& settings, std::string_view url) {
    return settings.address_of(Url::parse(url)).text();
  };
  CHECK(address({}, "s3://b-1/a b+c=d") == "https://b-1.s3.us-east-1.amazonaws.com/a%20b%2Bc%3Dd");
  CHECK(address({.region = "eu-west-1"}, "s3://a.b/c") ==
        "https://s3.eu-west-1.amazonaws.com/a.b/c");
  CHECK(address({}, "s3://Old_Name/c") == "https://s3.us-east-1.amazonaws.com/Old_Name/c");
  CHECK(address({.region = "cn-north-1"}, "s3://b") == "https://b.s3.cn-north-1.amazonaws.com.cn/");
  CHECK(address({.endpoint = parse_endpoint("store:9000/s3")}, "s3://b/c") ==
        "https://store:9000/s3/b/c");
  CHECK_FALSE(is_region("x.example/"));
}

TEST_CASE("a listing is signed as in AWS's example") {
  using namespace std::chrono;
  const std::vector<std::string> headers = sign_s3_request(
      "GET", Url::parse("https://examplebucket.s3.amazonaws.com/?max-keys=2&prefix=J"),
      {.id = "AKIAIOSFODNN7EXAMPLE", .secret = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"},
      "us-east-1", sys_days(2013y / May / 24));
  CHECK(headers.back() ==
        "Authorization: AWS4-HMAC-SHA256 "
        "Credential=AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request, "
        "SignedHeaders=host;x-amz-content-sha256;x-amz-date, "
        "Signature=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
}

TEST_CASE("only a well-formed Content-Range counts") {
  const auto range_of = [](const char* text) {
    HttpReply reply;
    reply.headers = {{"content-range", text}};
    return reply.content_range();
  };
  CHECK(range_of("bytes 2-4/5")->bytes == Range{2, 5});
  for (const char* text : {"bytes */5", "bytes 2-4/*", "bytes 4-2/5", "bytes 2-5/5", "bytes -1-2/5",
                           "items 2-4/5", "bytes", ""}) {
    CHECK_FALSE(range_of(text));
  }
}

TEST_CASE("the range cache keeps the most recently used segments of each object") {
  constexpr uint64_t size = 1'000'000;
  RangeCache cache(size * 7 / 2);
  const auto put = [&](const std::string& object, uint64_t begin) {
    cache.put(object, std::make_shared<Segment>(Range{begin, begin + size}, nullptr,
                                                Segment::State::checked));
  };
  put("a", 0);
  put("a", 2 * size);
  put("b", 0);
  CHECK(cache.missing("a", Ranges({5, 2 * size})) == Ranges({size, 2 * size}));
  put("b", size);
  CHECK(cache.find("a", size - 1) != nullptr);
  CHECK(cache.find("a", 2 * size) == nullptr);
  put("b", size / 2);
  CHECK(cache.missing("b", Ranges({0, 2 * size})).count() == size);
}

}  // namespace pq::test
