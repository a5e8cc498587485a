#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "reader/base/buffer.h"
#include "reader/codec/codec.h"

namespace pq {

struct Compression {
  Codec codec = Codec::zstd;
  std::optional<int> level = std::nullopt;  ///< Empty for the codec's usual one.

  /// Throws unless we write the codec, and it has the level.
  void check() const;
};

/// Compresses one page after another, and keeps the codec's state between them.
class Compressor {
 public:
  explicit Compressor(Compression compression);

  /// `input` has at most `max_page_bytes`. The result lasts until the next call, or is `input`.
  std::string_view compress(std::string_view input);

 private:
  std::string_view compress_zstd(std::string_view input);
  std::string_view compress_gzip(std::string_view input);
  std::string_view compress_brotli(std::string_view input);

  Codec codec_;
  int level_;
  std::shared_ptr<void> state_;
  Buffer<char> out_;
};

}  // namespace pq
