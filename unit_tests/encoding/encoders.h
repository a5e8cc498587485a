#pragma once

// Test-only encoders, written from the specification for clarity rather than speed.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <string>
#include <vector>

namespace pq::test {

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string varint(uint64_t number) {
  std::string out;
  for (; number > 127; number >>= 7) out += static_cast<char>(number | 128);
  return out + static_cast<char>(number);
}

inline std::string zigzag(int64_t number) {
  return varint(static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63));
}

inline std::string pack_bits(std::span<const uint64_t> values, size_t width) {
  std::string out((values.size() * width + 7) / 8, 0);
  for (size_t bit = 0; bit < values.size() * width; ++bit) {
    const uint64_t set = values[bit / width] >> bit % width & 1;
    out[bit / 8] = static_cast<char>(static_cast<uint8_t>(out[bit / 8]) | set << bit % 8);
  }
  return out;
}

/// Repeats of 5 or more become runs; the rest is packed, and the last group left unpadded.
inline std::string encode_hybrid(std::span<const uint64_t> values, size_t width) {
  std::string out;
  for (size_t groups = 1; !values.empty(); groups = groups % 7 + 1) {
    size_t count = 1;
    while (count < values.size() && values[count] == values[0]) ++count;
    if (count >= 5) {
      out += varint(count << 1) + bytes_of(values[0]).substr(0, (width + 7) / 8);
    } else {
      count = std::min(values.size(), groups * 8);
      out += varint((count + 7) / 8 << 1 | 1) + pack_bits(values.first(count), width);
    }
    values = values.subspan(count);
  }
  return out;
}

inline std::string encode_deltas(std::span<const int64_t> values) {
  std::string out =
      varint(128) + varint(4) + varint(values.size()) + zigzag(values.empty() ? 0 : values[0]);
  for (size_t start = 1; start < values.size(); start += 128) {
    std::vector<uint64_t> deltas;
    int64_t least = INT64_MAX;
    for (size_t i = start; i < std::min(start + 128, values.size()); ++i) {
      deltas.push_back(static_cast<uint64_t>(values[i]) - static_cast<uint64_t>(values[i - 1]));
      least = std::min(least, static_cast<int64_t>(deltas.back()));
    }
    for (uint64_t& delta : deltas) delta -= static_cast<uint64_t>(least);
    deltas.resize((deltas.size() + 31) / 32 * 32);
    std::string widths(4, '\x7F');  // Those of unused miniblocks may be anything.
    std::string packed;
    for (size_t part = 0; part < deltas.size() / 32; ++part) {
      const auto miniblock = std::span<const uint64_t>(deltas).subspan(part * 32, 32);
      const auto width = static_cast<size_t>(
          std::bit_width(*std::max_element(miniblock.begin(), miniblock.end())));
      widths[part] = static_cast<char>(width);
      packed += pack_bits(miniblock, width);
    }
    out.append(zigzag(least)).append(widths).append(packed);
  }
  return out;
}

inline std::string encode_lengths(const std::vector<std::string>& values) {
  std::vector<int64_t> lengths;
  std::string bytes;
  for (const std::string& value : values) {
    lengths.push_back(std::ssize(value));
    bytes += value;
  }
  return encode_deltas(lengths) + bytes;
}

inline std::string encode_prefixes(const std::vector<std::string>& values) {
  std::vector<int64_t> prefixes;
  std::vector<std::string> suffixes;
  std::string_view previous;
  for (const std::string& value : values) {
    const auto rest =
        std::mismatch(value.begin(), value.end(), previous.begin(), previous.end()).first;
    prefixes.push_back(rest - value.begin());
    suffixes.emplace_back(rest, value.end());
    previous = value;
  }
  return encode_deltas(prefixes) + encode_lengths(suffixes);
}

inline std::string split_streams(std::string_view plain, size_t width) {
  std::string out;
  for (size_t stream = 0; stream < width; ++stream) {
    for (size_t at = stream; at < plain.size(); at += width) out += plain[at];
  }
  return out;
}

/// One ALP vector with exponent 2 and factor 0.
template <class Real, class Integer>
std::string encode_alp_vector(std::span<const Real> values) {
  std::vector<Integer> encoded(values.size());
  std::string positions;
  std::string exceptions;
  for (size_t i = 0; i < values.size(); ++i) {
    const Real scaled = std::round(values[i] * 100);
    if (std::abs(scaled) < static_cast<Real>(std::numeric_limits<Integer>::max()))
      encoded[i] = static_cast<Integer>(scaled);
    if (bytes_of(static_cast<Real>(encoded[i]) * static_cast<Real>(1e-2)) != bytes_of(values[i])) {
      positions += bytes_of(static_cast<uint16_t>(i));
      exceptions += bytes_of(values[i]);
    }
  }
  const Integer least = *std::min_element(encoded.begin(), encoded.end());
  std::vector<uint64_t> deltas(encoded.size());
  for (size_t i = 0; i < encoded.size(); ++i)
    deltas[i] = static_cast<uint64_t>(encoded[i]) - static_cast<uint64_t>(least);
  const auto width =
      static_cast<size_t>(std::bit_width(*std::max_element(deltas.begin(), deltas.end())));
  return std::string{2, 0} + bytes_of(static_cast<uint16_t>(positions.size() / 2)) +
         bytes_of(least) + static_cast<char>(width) + pack_bits(deltas, width) + positions +
         exceptions;
}

/// An ALP page of vectors of 64 values.
template <class Real, class Integer>
std::string encode_alp(std::span<const Real> values) {
  std::string offsets;
  std::string vectors;
  for (size_t start = 0; start < values.size(); start += 64) {
    offsets += bytes_of(static_cast<uint32_t>((values.size() + 63) / 64 * 4 + vectors.size()));
    vectors += encode_alp_vector<Real, Integer>(
        values.subspan(start, std::min<size_t>(64, values.size() - start)));
  }
  return std::string{0, 0, 6} + bytes_of(static_cast<int32_t>(values.size())) + offsets + vectors;
}

}  // namespace pq::test
