#include "reader/codec/codec.h"

#include <brotli/decode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lz4frame.h>
#include <snappy-sinksource.h>
#include <snappy.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <atomic>
#include <memory>
#include <new>
#include <span>

#include "reader/base/byte_cursor.h"
#include "reader/base/error.h"

namespace pq {
namespace {

using Output = std::span<char>;

bool decompress_snappy(std::string_view input, Output out) {
  size_t size = 0;
  return snappy::GetUncompressedLength(input.data(), input.size(), &size) && size == out.size() &&
         snappy::RawUncompress(input.data(), input.size(), out.data());
}

// The input may hold several members, one after another.
bool decompress_gzip(std::string_view input, Output out) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  if (!state) throw std::bad_alloc();
  while (!out.empty()) {
    // Some writers label zlib streams as gzip.
    const auto inflate = input.starts_with("\x1F\x8B") ? libdeflate_gzip_decompress_ex
                                                       : libdeflate_zlib_decompress_ex;
    size_t consumed = 0;
    size_t produced = 0;
    if (inflate(state.get(), input.data(), input.size(), out.data(), out.size(), &consumed,
                &produced) != LIBDEFLATE_SUCCESS) {
      return false;
    }
    input.remove_prefix(consumed);
    out = out.subspan(produced);
  }
  return true;
}

bool decompress_brotli(std::string_view input, Output out) {
  size_t size = out.size();
  return BrotliDecoderDecompress(input.size(), reinterpret_cast<const uint8_t*>(input.data()),
                                 &size, reinterpret_cast<uint8_t*>(out.data())) ==
             BROTLI_DECODER_RESULT_SUCCESS &&
         size == out.size();
}

// Creating a context asks the processor for its features, which in a virtual machine takes as
// long as a small page does.
class SpareZstdContexts {
 public:
  SpareZstdContexts() = default;
  SpareZstdContexts(const SpareZstdContexts&) = delete;
  SpareZstdContexts& operator=(const SpareZstdContexts&) = delete;
  ~SpareZstdContexts() {
    for (auto& slot : slots_) ZSTD_freeDCtx(slot.exchange(nullptr));
  }

  ZSTD_DCtx* take() {
    for (auto& slot : slots_) {
      if (ZSTD_DCtx* context = slot.exchange(nullptr)) return context;
    }
    ZSTD_DCtx* context = ZSTD_createDCtx();
    if (context == nullptr) throw std::bad_alloc();
    return context;
  }

  void give_back(ZSTD_DCtx* context) {
    for (auto& slot : slots_) {
      if (ZSTD_DCtx* empty = nullptr; slot.compare_exchange_strong(empty, context)) return;
    }
    ZSTD_freeDCtx(context);
  }

 private:
  std::array<std::atomic<ZSTD_DCtx*>, 8> slots_{};
};

constinit SpareZstdContexts zstd_contexts;

bool decompress_zstd(std::string_view input, Output out) {
  ZSTD_DCtx* context = zstd_contexts.take();
  const size_t size =
      ZSTD_decompressDCtx(context, out.data(), out.size(), input.data(), input.size());
  zstd_contexts.give_back(context);
  if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  return size == out.size();
}

// These two return the bytes produced.

size_t start_zstd(std::string_view input, Output out) {
  // A frame's own checksum is verified only at its end.
  constexpr size_t descriptor = 4;
  constexpr char has_checksum = 0x04;
  if (input.size() <= descriptor || (input[descriptor] & has_checksum) != 0) return 0;
  ZSTD_DCtx* context = zstd_contexts.take();
  // A spare context keeps its window.
  constexpr int max_window_log = 22;
  ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, max_window_log);
  ZSTD_inBuffer from = {input.data(), input.size(), 0};
  ZSTD_outBuffer to = {out.data(), out.size(), 0};
  const size_t result = ZSTD_decompressStream(context, &to, &from);
  ZSTD_DCtx_reset(context, ZSTD_reset_session_and_parameters);
  zstd_contexts.give_back(context);
  return ZSTD_isError(result) != 0 ? 0 : to.pos;
}

size_t start_snappy(std::string_view input, Output whole) {
  size_t size = 0;
  if (!snappy::GetUncompressedLength(input.data(), input.size(), &size) || size != whole.size())
    return 0;
  snappy::ByteArraySource from(input.data(), input.size());
  snappy::UncheckedByteArraySink to(whole.data());
  // This reports failure, having appended what it could. `UncompressAsMuchAsPossible` would go
  // through buffers of its own, which a failed allocation leaks.
  snappy::Uncompress(&from, &to);
  return static_cast<size_t>(to.CurrentDestination() - whole.data());
}

// The bytes produced, or a negative number.
int lz4_block(std::string_view input, Output out) {
  return LZ4_decompress_safe(input.data(), out.data(), static_cast<int>(input.size()),
                             static_cast<int>(out.size()));
}

bool decompress_lz4_raw(std::string_view input, Output out) {
  return lz4_block(input, out) == static_cast<int>(out.size());
}

// Frames of a big-endian uncompressed size, then blocks that each follow their big-endian size.
bool decompress_lz4_hadoop(std::string_view input, Output out) {
  ByteCursor in(input, "an LZ4 frame");
  while (in.remaining() >= 4) {
    uint64_t frame_left = in.big_endian(4);
    if (frame_left > out.size()) return false;
    while (frame_left != 0) {
      if (in.remaining() < 4) return false;
      const uint64_t block_size = in.big_endian(4);
      if (block_size > in.remaining()) return false;
      const int produced = lz4_block(in.take(block_size), out.first(frame_left));
      if (produced <= 0) return false;
      frame_left -= static_cast<uint64_t>(produced);
      out = out.subspan(static_cast<size_t>(produced));
    }
  }
  return in.at_end() && out.empty();
}

// The format of the lz4 command. The input may hold several frames.
bool decompress_lz4_frames(std::string_view input, Output out) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> owner(
      context, &LZ4F_freeDecompressionContext);
  while (!input.empty()) {
    size_t consumed = input.size();
    size_t produced = out.size();
    // Anything but 0 is an error, or a frame that did not end.
    if (LZ4F_decompress(context, out.data(), &produced, input.data(), &consumed, nullptr) != 0) {
      return false;
    }
    input.remove_prefix(consumed);
    out = out.subspan(produced);
  }
  return out.empty();
}

// Writers have put three formats under this codec's number.
bool decompress_any_lz4(std::string_view input, Output out) {
  constexpr std::string_view frame_magic = "\x04\x22\x4D\x18";
  return (input.starts_with(frame_magic) && decompress_lz4_frames(input, out)) ||
         decompress_lz4_hadoop(input, out) || decompress_lz4_raw(input, out);
}

bool copy_bytes(std::string_view input, Output out) {
  return input.copy(out.data(), out.size()) == out.size();
}

struct Decompressor {
  const char* name;
  bool (*run)(std::string_view, Output);
  size_t max_ratio;  // What the format can reach, so that a false size is not allocated for.
};

constexpr std::array<Decompressor, 8> decompressors = {{
    {"UNCOMPRESSED", copy_bytes, 1},
    {"SNAPPY", decompress_snappy, 32},
    {"GZIP", decompress_gzip, 1100},
    {"LZO", nullptr, 1},
    {"BROTLI", decompress_brotli, size_t{1} << 24},
    {"LZ4", decompress_any_lz4, 256},
    {"ZSTD", decompress_zstd, size_t{1} << 16},
    {"LZ4_RAW", decompress_lz4_raw, 256},
}};

const Decompressor* find_decompressor(Codec codec) {
  const auto number = static_cast<size_t>(codec);
  return number < decompressors.size() ? &decompressors[number] : nullptr;
}

}  // namespace

std::string codec_name(Codec codec) {
  const Decompressor* known = find_decompressor(codec);
  return known != nullptr ? known->name : concat("codec ", static_cast<int32_t>(codec));
}

void decompress(Codec codec, std::string_view input, size_t size, Buffer<char>& out) {
  const Decompressor* decompressor = find_decompressor(codec);
  if (decompressor == nullptr || decompressor->run == nullptr) {
    fail(ErrorKind::unsupported, "compression with ", codec_name(codec),
         " is not supported; write the file with another codec");
  }
  // A page of only NULLs may have no bytes at all to decompress.
  if (size == 0) {
    out.extend(0);
    return;
  }
  const bool is_plausible = size / decompressor->max_ratio <= input.size();
  // A spare word lets a dictionary gain its NULL entry in place.
  if (is_plausible) out.reserve(out.size() + size + sizeof(int64_t));
  if (!is_plausible || !decompressor->run(input, {out.extend(size), size})) {
    corrupt(decompressor->name, " data does not decompress to the ", size, " bytes declared");
  }
}

size_t input_for_start(Codec codec, size_t input_size, size_t size, size_t wanted) {
  if (codec != Codec::uncompressed && codec != Codec::snappy && codec != Codec::zstd)
    return input_size;
  // Zstandard yields whole blocks. An eighth more allows for data that compresses unevenly.
  const size_t step = codec == Codec::zstd ? ZSTD_BLOCKSIZE_MAX : 1024;
  const size_t covered = (wanted / step + 1) * step / 8 * 9;
  const bool is_plausible = size / find_decompressor(codec)->max_ratio <= input_size;
  // Near the end, the saving is not worth the risk of having to start again.
  return is_plausible && covered < size / 4 * 3 ? uint64_t{input_size} * covered / size
                                                : input_size;
}

void decompress_start(Codec codec, std::string_view input, size_t size, size_t wanted,
                      Buffer<char>& out) {
  if (codec == Codec::zstd) {
    // One byte short of a block's end, or the next block would be decoded ahead.
    const size_t room = (wanted / ZSTD_BLOCKSIZE_MAX + 1) * ZSTD_BLOCKSIZE_MAX - 1;
    out.resize(start_zstd(input, {out.extend(room), room}));
  } else if (codec == Codec::snappy) {
    out.resize(start_snappy(input, {out.extend(size), size}));
  } else if (codec == Codec::uncompressed) {
    out.append(input.data(), input.size());
  }
}

uint32_t crc32(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

}  // namespace pq
