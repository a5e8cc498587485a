#include "reader/codec/codec.h"

#include <libdeflate.h>
#include <lz4.h>

#include "reader/codec/crc32c.h"
#include "unit_tests/support.h"

namespace pq::test {
namespace {

std::string decompressed(Codec codec, std::string_view input, size_t size) {
  Buffer<char> out;
  decompress(codec, input, size, out);
  return std::string(view(out));
}

std::string lz4(std::string_view text) {
  std::string out(100, 0);
  out.resize(static_cast<size_t>(
      LZ4_compress_default(text.data(), out.data(), static_cast<int>(text.size()), 100)));
  return out;
}

std::string gzip(std::string_view text) {
  libdeflate_compressor* compressor = libdeflate_alloc_compressor(6);
  std::string out(100, 0);
  out.resize(
      libdeflate_gzip_compress(compressor, text.data(), text.size(), out.data(), out.size()));
  libdeflate_free_compressor(compressor);
  return out;
}

std::string big_endian(size_t small) { return {0, 0, 0, static_cast<char>(small)}; }

}  // namespace

TEST_CASE("LZ4 is read raw or in Hadoop's frames") {
  const std::string block = big_endian(lz4("abc").size()) + lz4("abc");
  CHECK(decompressed(Codec::lz4, lz4("abc"), 3) == "abc");
  CHECK(decompressed(Codec::lz4, big_endian(6) + block + block + big_endian(3) + block, 9) ==
        "abcabcabc");
}

TEST_CASE("gzip may have several members, and must have the declared size") {
  CHECK(decompressed(Codec::gzip, gzip("ab") + gzip("cd"), 4) == "abcd");
  CHECK(
      mentions(error_of([] { decompressed(Codec::gzip, gzip("ab"), 3); }), "does not decompress"));
  CHECK(decompressed(Codec::snappy, "", 0).empty());
}

TEST_CASE("checksums give their published check values") {
  CHECK(crc32("123456789") == 0xCBF43926);
  CHECK(crc32c("123456789") == 0xE3069283);
  CHECK(crc32c_portable("123456789") == 0xE3069283);
}

}  // namespace pq::test
