#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "reader/base/buffer.h"
#include "reader/base/limits.h"

namespace pq {

/// The largest file of a table's log, and the largest JSON or Avro once it is decompressed.
inline constexpr size_t max_document_bytes = 1024 * mib;
/// The most values in one JSON document or Avro record.
inline constexpr size_t max_document_values = 8'000'000;
/// A schema takes up to four levels of JSON for each of its own.
inline constexpr size_t max_document_nesting = 4 * max_nesting;

/// A value of JSON or Avro: a view into a `Document`, valid until that changes.
///
/// A member that is absent is null. Asking for a kind that the value lacks is an `Error` that
/// names the member.
class Datum {
 public:
  /// JSON has `numeral`, which keeps the digits, where Avro has `integer` and `real`.
  enum class Type : uint8_t { null, boolean, integer, real, numeral, string, array, object };

  /// Nodes lie in a row, each before its descendants.
  struct Node {
    Type type = Type::null;
    uint32_t span = 1;  ///< This node and its descendants.
    std::string_view key;
    std::string_view text;
    int64_t word = 0;  ///< A boolean, an integer or a real's bits.
  };

  class Iterator {
   public:
    explicit Iterator(const Node* node) : node_(node) {}
    Datum operator*() const { return {node_, node_->key}; }
    void operator++() { node_ += node_->span; }
    bool operator==(const Iterator&) const = default;

   private:
    const Node* node_;
  };

  Datum() = default;
  Datum(const Node* node, std::string_view key) : node_(node), key_(key) {}

  Type type() const { return node_ != nullptr ? node_->type : Type::null; }
  bool is_null() const { return type() == Type::null; }
  bool is_string() const { return type() == Type::string; }
  bool is_object() const { return type() == Type::object; }

  /// Its name in the object that holds it.
  std::string_view key() const { return key_; }

  /// A member of an object. Null has only null members.
  Datum operator[](std::string_view key) const;

  /// The items of an array or the members of an object. Null has none.
  Iterator begin() const;
  Iterator end() const { return Iterator(is_null() ? nullptr : node_ + node_->span); }

  bool boolean() const;
  int64_t integer() const;
  /// An integer that is not negative.
  uint64_t count() const;
  double real() const;
  /// A string's bytes, or the spelling of a JSON number or boolean.
  std::string_view text() const;

  std::optional<int64_t> optional_integer() const {
    return is_null() ? std::nullopt : std::optional(integer());
  }
  std::string_view text_or(std::string_view fallback) const {
    return is_null() ? fallback : text();
  }

  /// Returns itself, unless it is null.
  Datum required() const;

 private:
  [[noreturn]] void is_not(const char* wanted) const;

  const Node* node_ = nullptr;
  std::string_view key_;
};

/// A tree of values, built depth first within the limits above. It owns none of their text.
class Document {
 public:
  Datum root() const { return nodes_.empty() ? Datum() : Datum(nodes_.data(), ""); }

  void clear();
  /// Names the value that is added next.
  void name_next(std::string_view key) { next_key_ = key; }
  void add(Datum::Type type, std::string_view text = {}, int64_t word = 0);

  /// The values added between these two belong to a new array or object.
  void open(Datum::Type type);
  void close();

 private:
  Buffer<Datum::Node> nodes_;
  Buffer<uint32_t> open_;
  std::string_view next_key_;
};

}  // namespace pq
