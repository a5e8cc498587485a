#include "reader/encoding/decoder.h"

#include <array>

#include "reader/encoding/bit_unpack.h"
#include "reader/encoding/rle.h"
#include "unit_tests/encoding/encoders.h"
#include "unit_tests/support.h"

namespace pq::test {
namespace {

using enum PhysicalType;
using Strings = std::vector<std::string>;

constexpr size_t value_count = 700;
// Around the sizes of groups, miniblocks, blocks and the decoders' own stretches.
constexpr std::array<size_t, 14> batch_sizes = {1,  2,   7,   8,   9,   31,  32,
                                                33, 127, 128, 129, 256, 257, value_count};

uint64_t random_bits(Random& random, size_t width) {
  return width == 0 ? 0 : random() >> (64 - width);
}

class CodeDecoder final : public Decoder {
 public:
  CodeDecoder(std::string_view bytes, size_t width)
      : runs_(bytes, static_cast<unsigned>(width), "codes") {}

  void read(size_t count, Vector& out) override {
    Buffer<uint32_t> codes(count);
    runs_.read(count, codes.data());
    for (const uint32_t code : codes) out.words.push_back(code);
  }
  void skip(size_t count) override { runs_.skip(count); }
  void pick(std::span<const uint32_t> indexes, size_t total, Vector& out) override {
    Buffer<uint32_t> codes(indexes.size());
    runs_.pick(indexes, total, codes.data());
    for (const uint32_t code : codes) out.words.push_back(code);
  }

 private:
  RleDecoder runs_;
};

// The harness: at each batch size, reads, skips or picks from each batch. A number is expected as
// the bytes of its word.
template <class Make>
void check_batches(const Make& make, const Strings& expected, bool has_slices) {
  Random random(1);
  for (const size_t size : batch_sizes) {
    const std::unique_ptr<Decoder> decoder = make();
    for (size_t start = 0; start < expected.size(); start += size) {
      const size_t count = std::min(size, expected.size() - start);
      const uint64_t one_in =
          std::array<uint64_t, 4>{0, 1, 2, 40}[size == value_count ? 1 : random() % 4];
      std::vector<uint32_t> indexes;
      for (uint32_t i = 0; i < count && one_in != 0; ++i) {
        if (random() % one_in == 0) indexes.push_back(i);
      }
      Vector out;
      if (indexes.empty()) {
        decoder->skip(count);
      } else if (one_in == 1) {
        decoder->read(count, out);
      } else {
        decoder->pick(indexes, count, out);
      }
      bool agrees = out.words.size() == indexes.size();
      for (size_t i = 0; agrees && i < indexes.size(); ++i) {
        agrees = expected[start + indexes[i]] ==
                 (has_slices ? std::string(out.bytes_at(i)) : bytes_of(out.words[i]));
      }
      REQUIRE_MESSAGE(agrees, "batches of ", size, ", from ", start);
    }
  }
}

void check(Encoding encoding, Physical physical, std::string_view bytes, const Strings& expected) {
  INFO(name_of(encoding), " of ", name_of(physical.type));
  const bool has_slices = physical.type == int96 || physical.type >= byte_array;
  const Buffer<char> page = padded(bytes);
  check_batches([&] { return make_decoder(encoding, physical, view(page)); }, expected, has_slices);
  const Buffer<char> half = padded(bytes.substr(0, bytes.size() / 2));
  Vector out;
  CHECK(mentions(
      error_of([&] { make_decoder(encoding, physical, view(half))->read(expected.size(), out); }),
      "damaged"));
}

template <class T>
Strings words_of(const std::vector<T>& values) {
  Strings words;
  for (const T value : values) words.push_back(bytes_of(to_word(value)));
  return words;
}

template <class T>
void check_fixed_width(PhysicalType type, const std::vector<T>& values) {
  std::string plain;
  for (const T value : values) plain += bytes_of(value);
  check(Encoding::plain, {type, 0}, plain, words_of(values));
  check(Encoding::byte_stream_split, {type, 0}, split_streams(plain, sizeof(T)), words_of(values));
}

template <class Real, class Integer>
void check_reals(PhysicalType type) {
  Random random(1);
  for (size_t width = 0; width < 8 * sizeof(Real); ++width) {
    std::vector<Real> values(value_count);
    for (Real& value : values) {
      const auto cents = static_cast<int64_t>(random_bits(random, width)) - 50;
      value = random() % 20 != 0
                  ? static_cast<Real>(cents) * static_cast<Real>(1e-2)
                  : std::array<Real, 4>{-0.0, INFINITY, NAN, Real{1} / 3}[random() % 4];
    }
    check(Encoding::alp, {type, 0}, encode_alp<Real, Integer>(values), words_of(values));
    if (width == 20) check_fixed_width(type, values);
  }
}

}  // namespace

TEST_CASE("the hybrid decodes at every bit width") {
  Random random(1);
  for (size_t width = 0; width <= 32; ++width) {
    INFO("width ", width);
    std::vector<uint64_t> values;
    while (values.size() < value_count) {
      values.insert(values.end(), random() % 30 == 0 ? 70 : 1, random_bits(random, width));
    }
    const Buffer<char> page = padded(encode_hybrid(values, width));
    const Strings expected = words_of(std::vector<int64_t>(values.begin(), values.end()));
    check_batches([&] { return std::make_unique<CodeDecoder>(view(page), width); }, expected,
                  false);
    CHECK(RleDecoder(view(page), static_cast<unsigned>(width), "levels")
              .skip_counting(static_cast<uint32_t>(values[0]), values.size()) ==
          static_cast<size_t>(std::count(values.begin(), values.end(), values[0])));
    RleDecoder runs(view(page), static_cast<unsigned>(width), "levels");
    for (auto run = values.begin(); run != values.end();) {
      const auto end =
          std::find_if(run, values.end(), [&](uint64_t value) { return value != *run; });
      const auto left = static_cast<size_t>(values.end() - run);
      REQUIRE(runs.skip_while_equal(static_cast<uint32_t>(*run), left) ==
              static_cast<size_t>(end - run));
      run = end;
    }
    if (width != 1) continue;
    check(Encoding::plain, {boolean, 0}, pack_bits(values, 1), expected);
    check(Encoding::rle, {boolean, 0},
          bytes_of(static_cast<uint32_t>(page.size())) + std::string(view(page)), expected);
  }
}

TEST_CASE("BIT_PACKED gives the specification's example") {
  ByteCursor in("\x05\x39\x77", "levels");
  Buffer<char> hybrid;
  bit_packed_to_hybrid(in, 8, 3, hybrid);
  Buffer<uint32_t> values(8);
  RleDecoder(view(hybrid), 3, "levels").read(8, values.data());
  for (uint32_t i = 0; i < 8; ++i) CHECK(values[i] == i);
}

TEST_CASE("integers decode at every width of delta, wrapping and 33-bit ones included") {
  Random random(1);
  for (size_t width = 0; width <= 64; ++width) {
    INFO("width ", width);
    std::vector<int64_t> wide;
    uint64_t sum = random();
    while (wide.size() < value_count)
      wide.push_back(static_cast<int64_t>(sum += random_bits(random, width)));
    check(Encoding::delta_binary_packed, {int64, 0}, encode_deltas(wide), words_of(wide));
    std::vector<int32_t> narrow(wide.size());
    for (size_t i = 0; i < wide.size(); ++i) wide[i] = narrow[i] = static_cast<int32_t>(wide[i]);
    check(Encoding::delta_binary_packed, {int32, 0}, encode_deltas(wide), words_of(narrow));
    if (width != 64) continue;
    check_fixed_width(int64, wide);
    check_fixed_width(int32, narrow);
  }
}

TEST_CASE("floats decode, through ALP at every bit width") {
  check_reals<float, int32_t>(float32);
  check_reals<double, int64_t>(float64);
}

TEST_CASE("ALP gives the specification's worked example") {
  const std::vector<uint64_t> deltas = {11665, 11665, 21665, 0};
  const std::string vector = std::string{4, 3, 1, 0} + bytes_of(int64_t{3335}) + '\x0F' +
                             pack_bits(deltas, 15) + std::string{1, 0} + bytes_of(double{NAN});
  CHECK(vector.size() == 31);
  check(Encoding::alp, {float64, 0}, std::string{0, 0, 10} + bytes_of(4) + bytes_of(4) + vector,
        words_of<double>({1500.0, NAN, 2500.0, 333.5}));
}

TEST_CASE("byte arrays decode in every encoding") {
  Random random(1);
  Strings varying;
  Strings fixed;
  std::string plain;
  std::string fixed_plain;
  std::string value;
  while (varying.size() < value_count) {
    value.resize(random() % (value.size() + 1));
    value.append(random() % 40, static_cast<char>(random()));
    varying.push_back(value);
    plain += bytes_of(static_cast<uint32_t>(value.size())) + value;
    fixed.push_back((value + std::string(12, 'x')).substr(0, 12));
    fixed_plain += fixed.back();
  }
  check(Encoding::plain, {byte_array, 0}, plain, varying);
  check(Encoding::delta_length_byte_array, {byte_array, 0}, encode_lengths(varying), varying);
  check(Encoding::delta_byte_array, {byte_array, 0}, encode_prefixes(varying), varying);
  check(Encoding::plain, {int96, 0}, fixed_plain, fixed);
  check(Encoding::plain, {fixed_len_byte_array, 12}, fixed_plain, fixed);
  check(Encoding::delta_byte_array, {fixed_len_byte_array, 12}, encode_prefixes(fixed), fixed);
  check(Encoding::byte_stream_split, {fixed_len_byte_array, 12}, split_streams(fixed_plain, 12),
        fixed);
}

TEST_CASE("every unpacking kernel gives the packed values") {
  std::vector kernels = {&unpack_groups_portable};
#if PQ_HAS_AVX2_KERNELS
  if (cpu_has_avx2()) kernels.push_back(&unpack_groups_avx2);
#endif
  Random random(1);
  for (unsigned width = 0; width <= 32; ++width) {
    std::vector<uint64_t> values(40);
    for (uint64_t& value : values) value = random_bits(random, width);
    const Buffer<char> packed = padded(pack_bits(values, width));
    for (const auto kernel : kernels) {
      Buffer<uint32_t> out(values.size());
      kernel(packed.data(), values.size() / 8, width, out.data());
      CHECK(std::equal(values.begin(), values.end(), out.begin()));
    }
  }
}

}  // namespace pq::test
