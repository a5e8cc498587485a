#include "reader/types/json_syntax.h"

#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include "reader/base/text.h"

namespace pq {

bool is_json(std::string_view text) {
  if (!is_utf8(text)) return false;
  rapidjson::MemoryStream stream(text.data(), text.size());
  rapidjson::BaseReaderHandler<> ignore_values;
  // Iterative, so that deep nesting cannot overflow the stack.
  constexpr unsigned flags = rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;
  const bool parses = !rapidjson::Reader().Parse<flags>(stream, ignore_values).IsError();
  // The parser takes a NUL for the end.
  return parses && stream.Tell() == text.size();
}

}  // namespace pq
