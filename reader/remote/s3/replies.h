// The XML that S3 answers with.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pq {

struct S3Object {
  std::string key;
  uint64_t size = 0;
  std::string etag;
  std::string last_modified;
};

/// One reply to ListObjectsV2.
struct S3ListPage {
  std::vector<S3Object> objects;
  std::vector<std::string> folders;  ///< Each a whole prefix, with its final `/`.
  std::string next_token;            ///< Empty on the last page.
};

/// Throws unless `xml` is a whole page, since a part of one would lose files.
S3ListPage parse_list_page(std::string_view xml);

/// A field of an error, such as `Code`. Empty if absent, or if `xml` is something else.
std::string s3_error_field(std::string_view xml, const char* name);

}  // namespace pq
