#pragma once

#include <optional>
#include <string_view>

#include "reader/base/byte_cursor.h"
#include "reader/lake/document/avro_schema.h"

namespace pq {

bool is_avro_file(std::string_view bytes);

/// Reads the records of an Avro container file, under the schema that they were written with.
///
/// A union gives its branch, an enum its symbol, bytes a string, and a record or map an object.
class AvroReader {
 public:
  /// `bytes` must outlive the reader.
  explicit AvroReader(std::string_view bytes);

  const AvroType& schema() const { return schema_->root(); }
  /// The key-value pairs of the file's header.
  Datum metadata() const { return metadata_.root(); }

  /// The next record, valid until the next call; empty at the end.
  std::optional<Datum> next();

 private:
  void open_block();
  void read_value(const AvroType& type, ByteCursor& in, Document& out);
  void read_items(const AvroType& type, ByteCursor& in, Document& out);

  ByteCursor file_;
  Document metadata_;
  std::optional<AvroSchema> schema_;
  std::string_view sync_marker_;

  Buffer<char> decompressed_;
  ByteCursor block_;
  uint64_t records_left_ = 0;  // In the block.
  size_t bytes_read_ = 0;      // Of all blocks, decompressed.
  size_t values_left_ = 0;
  Document record_;
};

}  // namespace pq
