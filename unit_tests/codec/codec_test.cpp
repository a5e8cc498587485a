#include "reader/codec/codec.h"

#include <libdeflate.h>
#include <lz4.h>
#include <lz4frame.h>
#include <snappy.h>
#include <zstd.h>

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

std::string zstd(std::string_view text, bool has_checksum) {
  ZSTD_CCtx* context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, has_checksum ? 1 : 0);
  std::string out(ZSTD_compressBound(text.size()), 0);
  out.resize(ZSTD_compress2(context, out.data(), out.size(), text.data(), text.size()));
  ZSTD_freeCCtx(context);
  return out;
}

std::string start_of(Codec codec, std::string_view input, size_t size, size_t wanted) {
  Buffer<char> out;
  decompress_start(codec, input, size, wanted, out);
  return std::string(view(out));
}

std::string big_endian(size_t small) { return {0, 0, 0, static_cast<char>(small)}; }

}  // namespace

TEST_CASE("LZ4 is read raw or in Hadoop's frames") {
  const std::string block = big_endian(lz4("abc").size()) + lz4("abc");
  CHECK(decompressed(Codec::lz4, lz4("abc"), 3) == "abc");
  CHECK(decompressed(Codec::lz4, big_endian(6) + block + block + big_endian(3) + block, 9) ==
        "abcabcabc");
}

TEST_CASE("LZ4 is read in its own frames, which must be whole and have the declared size") {
  std::string text;
  while (text.size() < 200'000) text += concat(text.size(), " and ");
  std::string frame(LZ4F_compressFrameBound(text.size(), nullptr), 0);
  frame.resize(LZ4F_compressFrame(frame.data(), frame.size(), text.data(), text.size(), nullptr));
  CHECK(decompressed(Codec::lz4, frame, text.size()) == text);
  CHECK(decompressed(Codec::lz4, frame + frame, 2 * text.size()) == text + text);
  const auto is_refused = [](std::string_view input, size_t size) {
    return mentions(error_of([&] { decompressed(Codec::lz4, input, size); }), "not decompress");
  };
  CHECK(is_refused(frame, text.size() - 1));
  CHECK(is_refused(frame, text.size() + 1));
  CHECK(is_refused(frame.substr(0, frame.size() - 1), text.size()));
}

TEST_CASE("gzip may have several members, and must have the declared size") {
  CHECK(decompressed(Codec::gzip, gzip("ab") + gzip("cd"), 4) == "abcd");
  CHECK(
      mentions(error_of([] { decompressed(Codec::gzip, gzip("ab"), 3); }), "does not decompress"));
  CHECK(decompressed(Codec::snappy, "", 0).empty());
}

TEST_CASE("the start of compressed data yields the start of its bytes") {
  Random random(1);
  std::string text;
  while (text.size() < 1'000'000) text += concat(random() % 5000, " and ");
  std::string snappy_input;
  snappy::Compress(text.data(), text.size(), &snappy_input);
  const std::vector<std::pair<Codec, std::string>> inputs = {
      {Codec::uncompressed, text}, {Codec::snappy, snappy_input}, {Codec::zstd, zstd(text, false)}};
  for (const auto& [codec, input] : inputs) {
    for (const size_t wanted : {1U, 131'072U, 500'000U}) {
      const size_t cut = input_for_start(codec, input.size(), text.size(), wanted);
      CHECK(cut < input.size());
      const std::string start = start_of(codec, input.substr(0, cut), text.size(), wanted);
      CHECK(start.size() >= wanted);
      CHECK(text.starts_with(start));
    }
    for (int round = 0; round < 20; ++round) {
      const std::string cut = input.substr(0, random() % (input.size() / 4));
      CHECK(text.starts_with(start_of(codec, cut, text.size(), 200'000)));
    }
    CHECK(input_for_start(codec, input.size(), text.size(), 900'000) == input.size());
    CHECK(decompressed(codec, input, text.size()) == text);
  }
  CHECK(input_for_start(Codec::gzip, 500'000, text.size(), 1) == 500'000);
  CHECK(start_of(Codec::snappy, snappy_input, 1000, 1).empty());
  CHECK(start_of(Codec::zstd, zstd(text, true), text.size(), 1).empty());
}

TEST_CASE("checksums give their published check values") {
  CHECK(crc32("123456789") == 0xCBF43926);
  CHECK(crc32c("123456789") == 0xE3069283);
  CHECK(crc32c_portable("123456789") == 0xE3069283);
}

}  // namespace pq::test
