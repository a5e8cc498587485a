#pragma once

#include <string_view>

#include "reader/lake/document/datum.h"

namespace pq {

/// A parsed JSON text. One object can parse many in turn, and keeps its memory.
class Json {
 public:
  Json() = default;
  explicit Json(std::string_view text) { parse(text); }

  /// Copies `text`, which must be exactly one value. Ends the life of the previous result.
  Datum parse(std::string_view text);

  Datum root() const { return document_.root(); }

 private:
  Buffer<char> text_;
  Document document_;
};

}  // namespace pq
