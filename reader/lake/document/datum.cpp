#include "reader/lake/document/datum.h"

#include <bit>

#include "reader/base/error.h"
#include "reader/base/text.h"

namespace pq {

void Datum::is_not(const char* wanted) const {
  const std::string name = key_.empty() ? "a value" : quote(key_);
  if (is_null()) corrupt(name, " is missing");
  corrupt(name, " is not ", wanted);
}

Datum Datum::operator[](std::string_view key) const {
  if (!is_object() && !is_null()) is_not("an object");
  for (const Datum member : *this) {
    if (member.key() == key) return member;
  }
  return {nullptr, key};
}

Datum::Iterator Datum::begin() const {
  if (is_null()) return end();
  if (type() != Type::array && !is_object()) is_not("a list");
  return Iterator(node_ + 1);
}

bool Datum::boolean() const {
  if (type() != Type::boolean) is_not("true or false");
  return node_->word != 0;
}

int64_t Datum::integer() const {
  if (type() == Type::integer) return node_->word;
  const auto number = type() == Type::numeral ? parse_integer(node_->text) : std::nullopt;
  if (!number) is_not("an integer");
  return *number;
}

uint64_t Datum::count() const {
  const int64_t number = integer();
  if (number < 0) is_not("0 or more");
  return static_cast<uint64_t>(number);
}

double Datum::real() const {
  if (type() != Type::real) is_not("a floating-point number");
  return std::bit_cast<double>(node_->word);
}

std::string_view Datum::text() const {
  if (type() == Type::boolean) return boolean() ? "true" : "false";
  if (!is_string() && type() != Type::numeral) is_not("text");
  return node_->text;
}

Datum Datum::required() const {
  if (is_null()) is_not("there");
  return *this;
}

void Document::clear() {
  nodes_.clear();
  open_.clear();
  next_key_ = {};
}

void Document::add(Datum::Type type, std::string_view text, int64_t word) {
  if (nodes_.size() == max_document_values) {
    fail(ErrorKind::limit, "a record exceeds the limit of ", max_document_values, " values");
  }
  nodes_.push_back({.type = type, .key = std::exchange(next_key_, {}), .text = text, .word = word});
}

void Document::open(Datum::Type type) {
  if (open_.size() == max_document_nesting) {
    fail(ErrorKind::limit, "a record exceeds the limit of ", max_document_nesting,
         " levels of nesting");
  }
  open_.push_back(static_cast<uint32_t>(nodes_.size()));
  add(type);
}

void Document::close() {
  const uint32_t first = open_.back();
  open_.resize(open_.size() - 1);
  nodes_[first].span = static_cast<uint32_t>(nodes_.size()) - first;
}

}  // namespace pq
