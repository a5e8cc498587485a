#include "reader/encoding/rle.h"

#include <algorithm>
#include <array>

#include "reader/encoding/bit_unpack.h"

namespace pq {

RleDecoder::RleDecoder(std::string_view bytes, unsigned width, const char* subject)
    : in_(bytes, subject), width_(width) {
  if (width > 32) corrupt(subject, " has a bit width of ", width);
}

void RleDecoder::start_run() {
  constexpr uint64_t endless = uint64_t{1} << 40;
  position_ = 0;
  run_length_ = 0;
  while (run_length_ == 0) {
    packed_ = nullptr;
    repeated_ = 0;
    // Values of no bits are all 0, and some writers spend no bytes on saying so.
    if (width_ == 0) {
      run_length_ = endless;
      return;
    }
    const uint64_t header = in_.varint();
    const uint64_t count = std::min(header >> 1, endless);
    if ((header & 1) == 0) {
      repeated_ = static_cast<uint32_t>(in_.little_endian((width_ + 7) / 8));
      run_length_ = count;
    } else {
      // The last run may lack its padding.
      const std::string_view bytes = in_.take(std::min<uint64_t>(count * width_, in_.remaining()));
      packed_ = bytes.data();
      run_length_ = bytes.size() == count * width_ ? count * 8 : bytes.size() * 8 / width_;
    }
  }
}

void RleDecoder::read(size_t count, uint32_t* out) {
  while (count != 0) {
    const size_t step = available(count);
    if (packed_ != nullptr) {
      unpack(packed_, position_, step, width_, out);
    } else {
      std::fill_n(out, step, repeated_);
    }
    position_ += step;
    out += step;
    count -= step;
  }
}

void RleDecoder::skip(size_t count) {
  while (count != 0) {
    const size_t step = available(count);
    position_ += step;
    count -= step;
  }
}

void RleDecoder::pick(std::span<const uint32_t> indexes, size_t total, uint32_t* out) {
  size_t next = 0;
  for (size_t done = 0; done < total;) {
    const size_t step = available(total - done);
    const size_t shift = position_ - done;
    const char* packed = packed_;
    const unsigned width = width_;
    done += step;
    for (; next < indexes.size() && indexes[next] < done; ++next) {
      out[next] = packed != nullptr ? unpack_one(packed, indexes[next] + shift, width) : repeated_;
    }
    position_ += step;
  }
}

bool RleDecoder::skip_repeat_of(uint32_t value, size_t count) {
  if (count == 0) return true;
  if (available(count) < count || packed_ != nullptr || repeated_ != value) return false;
  position_ += count;
  return true;
}

size_t RleDecoder::skip_while_equal(uint32_t value, size_t most) {
  size_t skipped = 0;
  while (skipped < most) {
    const size_t step = available(most - skipped);
    size_t equal = packed_ == nullptr && repeated_ == value ? step : 0;
    while (packed_ != nullptr && equal < step &&
           unpack_one(packed_, position_ + equal, width_) == value) {
      ++equal;
    }
    position_ += equal;
    skipped += equal;
    if (equal < step) break;
  }
  return skipped;
}

size_t RleDecoder::skip_counting(uint32_t value, size_t count) {
  constexpr size_t stretch = 512;
  std::array<uint32_t, stretch + buffer_padding / sizeof(uint32_t)> values;
  size_t matches = 0;
  while (count != 0) {
    size_t step = available(count);
    if (packed_ != nullptr) {
      step = std::min(step, stretch);
      unpack(packed_, position_, step, width_, values.data());
      matches += static_cast<size_t>(std::count(values.data(), values.data() + step, value));
    } else if (repeated_ == value) {
      matches += step;
    }
    position_ += step;
    count -= step;
  }
  return matches;
}

void bit_packed_to_hybrid(ByteCursor& in, size_t count, unsigned width, Buffer<char>& out) {
  const std::string_view source = in.take((count * width + 7) / 8);
  out.clear();
  uint64_t header = (count + 7) / 8 << 1 | 1;
  for (; header >= 0x80; header >>= 7) out.push_back(static_cast<char>(header | 0x80));
  out.push_back(static_cast<char>(header));
  const size_t start = out.size();
  out.resize(start + source.size(), 0);
  for (size_t bit = 0; bit < count * width; ++bit) {
    if ((source[bit / 8] >> (7 - bit % 8) & 1) == 0) continue;
    const size_t target = bit / width * width + (width - 1 - bit % width);
    char& byte = out[start + target / 8];
    byte = static_cast<char>(byte | 1 << target % 8);
  }
}

}  // namespace pq
