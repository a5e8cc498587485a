#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace pq {

enum class ErrorKind : uint8_t {
  usage,        ///< The caller asked for something meaningless or forbidden.
  io,           ///< A file cannot be found or read, or changed while it was read.
  corrupt,      ///< The bytes break the format.
  unsupported,  ///< The bytes are valid, and use a feature that this reader lacks.
  limit,        ///< A documented limit is exceeded.
  interrupted,
};

/// The one exception that the reader throws, besides `std::bad_alloc`.
class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string message) : kind_(kind), message_(std::move(message)) {}

  ErrorKind kind() const { return kind_; }
  const char* what() const noexcept override { return message_.c_str(); }

  /// Says where the error happened. The first caller knows most, so later calls do nothing.
  void locate(std::string_view place);

 private:
  ErrorKind kind_;
  bool located_ = false;
  std::string message_;
};

/// A piece of a message: text, or an integer to print.
class MessagePart {
 public:
  template <class T>
  MessagePart(const T& part) {  // NOLINT(google-explicit-constructor): built from brace lists.
    if constexpr (std::is_integral_v<T>) {
      number_ = static_cast<uint64_t>(part);
      form_ = std::is_signed_v<T> ? Form::signed_number : Form::unsigned_number;
    } else {
      text_ = part;
    }
  }

  void append_to(std::string& out) const;

 private:
  enum class Form : uint8_t { text, signed_number, unsigned_number };
  Form form_ = Form::text;
  uint64_t number_ = 0;
  std::string_view text_;
};

std::string join_parts(std::initializer_list<MessagePart> parts);
[[noreturn]] void throw_error(ErrorKind kind, std::initializer_list<MessagePart> parts);

template <class... Parts>
std::string concat(const Parts&... parts) {
  return join_parts({parts...});
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorKind kind, const Parts&... parts) {
  throw_error(kind, {parts...});
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void corrupt(const Parts&... parts) {
  throw_error(ErrorKind::corrupt, {"the file is damaged: ", parts...});
}

/// `text` in single quotes, made safe for a terminal: control bytes and bad UTF-8 are escaped.
std::string quote(std::string_view text);

/// Runs `work`, and has any `Error` from it say that it happened at `place()`.
template <class Place, class Work>
decltype(auto) located(const Place& place, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    error.locate(place());
    throw;
  }
}

}  // namespace pq
