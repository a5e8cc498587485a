#include "reader/remote/s3/replies.h"

#include <algorithm>
#include <new>
#include <pugixml.hpp>

#include "reader/base/error.h"
#include "reader/base/text.h"

namespace pq {
namespace {

// Null unless the text is well formed and its root has this name.
pugi::xml_node parse_root(std::string_view xml, const char* name, pugi::xml_document& document) {
  const pugi::xml_parse_result result =
      document.load_buffer(xml.data(), xml.size(),
                           pugi::parse_default | pugi::parse_ws_pcdata_single, pugi::encoding_utf8);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  return result ? document.child(name) : pugi::xml_node();
}

[[noreturn]] void malformed() {
  fail(ErrorKind::io, "the server's reply is not an S3 listing; is the endpoint right?");
}

}  // namespace

S3ListPage parse_list_page(std::string_view xml) {
  pugi::xml_document document;
  const pugi::xml_node root = parse_root(xml, "ListBucketResult", document);
  if (!root) malformed();
  // Keys are asked for encoded, because XML cannot hold every key. Not every store obliges.
  const bool is_encoded = std::string_view(root.child_value("EncodingType")) == "url";
  const auto key_in = [&](const pugi::xml_node& node, const char* name) {
    std::string key = node.child_value(name);
    if (key.empty()) malformed();
    if (!is_encoded) return key;
    std::replace(key.begin(), key.end(), '+', ' ');
    return decode_percent(key);
  };

  S3ListPage page;
  for (const pugi::xml_node& object : root.children("Contents")) {
    const int64_t size = parse_integer(object.child_value("Size")).value_or(-1);
    if (size < 0) malformed();
    page.objects.push_back({.key = key_in(object, "Key"),
                            .size = static_cast<uint64_t>(size),
                            .etag = object.child_value("ETag"),
                            .last_modified = object.child_value("LastModified")});
  }
  for (const pugi::xml_node& folder : root.children("CommonPrefixes")) {
    page.folders.push_back(key_in(folder, "Prefix"));
  }
  const std::string_view is_truncated = trim(root.child_value("IsTruncated"));
  if (equal_ignoring_case(is_truncated, "false") || is_truncated == "0") return page;
  page.next_token = root.child_value("NextContinuationToken");
  if (page.next_token.empty() && !is_truncated.empty()) malformed();
  return page;
}

std::string s3_error_field(std::string_view xml, const char* name) {
  pugi::xml_document document;
  return parse_root(xml, "Error", document).child_value(name);
}

}  // namespace pq
