#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "reader/base/buffer.h"
#include "reader/base/limits.h"
#include "reader/base/value.h"
#include "reader/types/mapping.h"
#include "reader/types/temporal.h"

namespace pq {

/// Builds compact JSON text. The caller writes the punctuation.
class JsonWriter {
 public:
  JsonWriter() = default;
  /// Of the options, `binary_as_text` and `fraction` count.
  explicit JsonWriter(const MappingOptions& options) : options_(options) {}

  std::string_view text() const { return view(text_); }
  size_t size() const { return text_.size(); }
  void clear() {
    text_.clear();
    value_start_ = 0;
  }
  /// Starts another value after those so far, which then no longer count towards its length.
  void start_value() { value_start_ = text_.size(); }
  void truncate(size_t size) { text_.resize(size); }

  [[gnu::always_inline]] void raw(char c) { *extend(1) = c; }
  [[gnu::always_inline]] void raw(std::string_view json) {
    // Most pieces are a few bytes, which two overlapping words copy faster than a call does.
    char* out = extend(json.size());
    if (json.size() >= 4 && json.size() <= 8) return copy_ends<uint32_t>(json, out);
    if (json.size() > 8 && json.size() <= 16) return copy_ends<uint64_t>(json, out);
    json.copy(out, json.size());
  }
  /// The first `size` bytes of `json`.
  template <size_t N>
  [[gnu::always_inline]] void raw_start(const std::array<char, N>& json, size_t size) {
    static_assert(N <= buffer_padding);
    std::memcpy(extend(size), json.data(), N);
  }

  /// Bytes that are not UTF-8 become U+FFFD.
  void string(std::string_view text);
  void hex(std::string_view bytes);
  void binary(std::string_view bytes) { options_.binary_as_text ? string(bytes) : hex(bytes); }
  void integer(int64_t number);
  void real(double number);
  void decimal(const Value& unscaled, int scale);
  void date(int64_t days);
  void time(int64_t ticks, TimeUnit unit);
  void timestamp(Instant instant);
  void uuid(std::string_view bytes);

  /// A leaf's value in its stored form.
  void leaf(const Value& stored, const LeafType& type);

  /// Turns the value written since `start` into a string, unless it is one.
  void stringify_from(size_t start);

  /// Throws once the text is longer than a value may be.
  void check_length() const {
    if (text_.size() - value_start_ > max_value_bytes) refuse_length();
  }

 private:
  [[gnu::always_inline]] char* extend(size_t count) {
    const size_t start = text_.size();
    text_.resize(start + count);
    return text_.data() + start;
  }
  template <class Word>
  static void copy_ends(std::string_view from, char* out) {
    const size_t last = from.size() - sizeof(Word);
    std::memcpy(out, from.data(), sizeof(Word));
    std::memcpy(out + last, from.data() + last, sizeof(Word));
  }
  [[noreturn]] static void refuse_length();
  template <class Format>
  void temporal(const Format& format);

  MappingOptions options_;
  Buffer<char> text_;
  size_t value_start_ = 0;
  std::string scratch_;
};

}  // namespace pq
