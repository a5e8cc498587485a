#include "reader/lake/document/json.h"

#include <rapidjson/reader.h>

#include "reader/base/error.h"

namespace pq {
namespace {

using Type = Datum::Type;

// NOLINTBEGIN(readability-identifier-naming): RapidJSON calls these by name.
class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  explicit Builder(Document& document) : document_(document) {}

  bool Null() { return add(Type::null); }
  bool Bool(bool value) { return add(Type::boolean, {}, value ? 1 : 0); }
  bool RawNumber(const char* text, size_t size, bool) { return add(Type::numeral, {text, size}); }
  bool String(const char* text, size_t size, bool) { return add(Type::string, {text, size}); }
  bool Key(const char* text, size_t size, bool) {
    document_.name_next({text, size});
    return true;
  }
  bool StartObject() { return open(Type::object); }
  bool StartArray() { return open(Type::array); }
  bool EndObject(size_t) { return close(); }
  bool EndArray(size_t) { return close(); }

 private:
  bool add(Type type, std::string_view text = {}, int64_t word = 0) {
    document_.add(type, text, word);
    return true;
  }
  bool open(Type type) {
    document_.open(type);
    return true;
  }
  bool close() {
    document_.close();
    return true;
  }

  Document& document_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

Datum Json::parse(std::string_view text) {
  document_.clear();
  text_.clear();
  text_.append(text.data(), text.size());
  text_.push_back(0);
  // Strings are unescaped in place. The document's limit on nesting bounds the recursion.
  constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  rapidjson::InsituStringStream stream(text_.data());
  Builder builder(document_);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, builder);
  // The parser takes a NUL for the end.
  if (result.IsError() || stream.Tell() != text.size()) {
    corrupt("its JSON is invalid at byte ", result.IsError() ? result.Offset() : stream.Tell());
  }
  return root();
}

}  // namespace pq
