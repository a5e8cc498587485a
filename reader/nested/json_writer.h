#pragma once

#include <charconv>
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
  void clear() { text_.clear(); }
  void truncate(size_t size) { text_.resize(size); }

  void raw(char c) { text_.push_back(c); }
  void raw(std::string_view json) { text_.append(json.data(), json.size()); }

  /// Bytes that are not UTF-8 become U+FFFD.
  void string(std::string_view text);
  void hex(std::string_view bytes);
  void binary(std::string_view bytes) { options_.binary_as_text ? string(bytes) : hex(bytes); }
  void integer(int64_t number) {
    constexpr size_t most_digits = 20;
    char* start = text_.extend(most_digits);
    text_.resize(
        static_cast<size_t>(std::to_chars(start, start + most_digits, number).ptr - text_.data()));
  }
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
    if (text_.size() > max_value_bytes) refuse_length();
  }

 private:
  [[noreturn]] static void refuse_length();
  template <class Format>
  void temporal(const Format& format);

  MappingOptions options_;
  Buffer<char> text_;
  std::string scratch_;
};

}  // namespace pq
