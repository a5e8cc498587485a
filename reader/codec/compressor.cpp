#include "reader/codec/compressor.h"

#include <brotli/encode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <new>
#include <vector>

#include "reader/base/error.h"
#include "reader/base/text.h"

namespace pq {
namespace {

struct Levels {
  int least = 0;
  int usual = 0;
  int most = 0;
};

// The usual levels are pyarrow's.
std::optional<Levels> levels_of(Codec codec) {
  if (codec == Codec::zstd) return Levels{.least = -7, .usual = 1, .most = 22};
  if (codec == Codec::gzip) return Levels{.least = 1, .usual = 9, .most = 12};
  if (codec == Codec::brotli) return Levels{.least = 0, .usual = 8, .most = 11};
  return std::nullopt;
}

// Brotli's encoder ends the process when it is denied memory. So its allocator throws instead, and
// this frees what the encoder then leaves behind.
class BrotliMemory {
 public:
  static void* allocate(void* self, size_t bytes) {
    auto& blocks = static_cast<BrotliMemory*>(self)->blocks_;
    return blocks.emplace_back(bytes).data();
  }

  static void release(void* self, void* start) {
    auto& blocks = static_cast<BrotliMemory*>(self)->blocks_;
    const auto found = std::find_if(blocks.begin(), blocks.end(), [&](const Buffer<char>& block) {
      return block.data() == start;
    });
    if (found == blocks.end()) return;
    found->swap(blocks.back());
    blocks.pop_back();
  }

 private:
  std::vector<Buffer<char>> blocks_;
};

}  // namespace

void Compression::check() const {
  if (codec == Codec::lzo || codec == Codec::lz4)
    fail(ErrorKind::unsupported, codec_name(codec), " cannot be written");
  if (!level) return;
  const std::optional<Levels> levels = levels_of(codec);
  if (!levels) fail(ErrorKind::usage, "level needs codec zstd, gzip or brotli");
  if (*level < levels->least || *level > levels->most) {
    fail(ErrorKind::usage, "level must be from ", levels->least, " to ", levels->most, " for ",
         ascii_lower(codec_name(codec)));
  }
}

Compressor::Compressor(Compression compression)
    : codec_(compression.codec),
      level_(compression.level.value_or(levels_of(codec_).value_or(Levels()).usual)) {}

std::string_view Compressor::compress(std::string_view input) {
  out_.clear();
  switch (codec_) {
    case Codec::zstd:
      return compress_zstd(input);
    case Codec::gzip:
      return compress_gzip(input);
    case Codec::brotli:
      return compress_brotli(input);
    case Codec::snappy: {
      size_t size = snappy::MaxCompressedLength(input.size());
      snappy::RawCompress(input.data(), input.size(), out_.extend(size), &size);
      return {out_.data(), size};
    }
    case Codec::lz4_raw: {
      const auto input_size = static_cast<int>(input.size());
      const int room = LZ4_compressBound(input_size);
      const int size = LZ4_compress_default(input.data(), out_.extend(static_cast<size_t>(room)),
                                            input_size, room);
      return {out_.data(), static_cast<size_t>(size)};
    }
    default:
      return input;
  }
}

// With room for the worst case, these three can fail only for want of memory.

std::string_view Compressor::compress_zstd(std::string_view input) {
  if (!state_) state_.reset(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!state_) throw std::bad_alloc();
  const size_t room = ZSTD_compressBound(input.size());
  const size_t size = ZSTD_compressCCtx(static_cast<ZSTD_CCtx*>(state_.get()), out_.extend(room),
                                        room, input.data(), input.size(), level_);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return {out_.data(), size};
}

std::string_view Compressor::compress_gzip(std::string_view input) {
  if (!state_) state_.reset(libdeflate_alloc_compressor(level_), libdeflate_free_compressor);
  if (!state_) throw std::bad_alloc();
  auto* state = static_cast<libdeflate_compressor*>(state_.get());
  const size_t room = libdeflate_gzip_compress_bound(state, input.size());
  char* out = out_.extend(room);
  return {out, libdeflate_gzip_compress(state, input.data(), input.size(), out, room)};
}

std::string_view Compressor::compress_brotli(std::string_view input) {
  BrotliMemory memory;
  BrotliEncoderState* state =
      BrotliEncoderCreateInstance(BrotliMemory::allocate, BrotliMemory::release, &memory);
  BrotliEncoderSetParameter(state, BROTLI_PARAM_QUALITY, static_cast<uint32_t>(level_));
  BrotliEncoderSetParameter(state, BROTLI_PARAM_SIZE_HINT, static_cast<uint32_t>(input.size()));
  size_t input_left = input.size();
  const auto* next = reinterpret_cast<const uint8_t*>(input.data());
  while (BrotliEncoderIsFinished(state) == BROTLI_FALSE) {
    size_t size = 0;
    if (BrotliEncoderCompressStream(state, BROTLI_OPERATION_FINISH, &input_left, &next, &size,
                                    nullptr, nullptr) == BROTLI_FALSE) {
      throw std::bad_alloc();
    }
    const uint8_t* bytes = BrotliEncoderTakeOutput(state, &size);
    out_.append(reinterpret_cast<const char*>(bytes), size);
  }
  return view(out_);
}

}  // namespace pq
