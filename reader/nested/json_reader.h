#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reader/column/column_reader.h"
#include "reader/nested/dictionary_json.h"
#include "reader/nested/json_writer.h"
#include "reader/nested/leaf_cursor.h"
#include "reader/nested/map_entries.h"
#include "reader/nested/shape.h"
#include "reader/nested/variant.h"

namespace pq {

/// Assembles the leaves of a list, map, struct or variant into JSON text for each row.
class JsonColumnReader final : public ColumnReader {
 public:
  /// The other arguments are those of `open_nested_reader`.
  JsonColumnReader(Shape shape, std::span<const std::unique_ptr<Chunk>> chunks,
                   const Mapping& mapping);

  void read(const Selection& rows, Vector& out) override;
  size_t held_bytes() const override;

 private:
  struct Leaf {
    Leaf(const Chunk& chunk, size_t leaf_count)
        : cursor(chunk), known(static_cast<uint64_t>(chunk.metadata().num_values), leaf_count) {}

    LeafCursor cursor;
    DictionaryJson known;
  };

  /// The field's first leaf, whose levels stand for the field's.
  Leaf& leaf_of(const Field& field) { return *leaves_[field.first_leaf - first_leaf_]; }
  LeafCursor& cursor(const Field& field) { return leaf_of(field).cursor; }

  /// Whether the value is NULL, in which case it is consumed.
  bool take_null(const Shape& shape);
  void skip_entry(const Field& field);

  void read_text(const Selection& rows, Vector& out);
  /// Adds the row's JSON to the text, unless it is NULL. Returns whether it did.
  bool write_row(uint64_t row);
  [[gnu::always_inline]] inline void write(const Shape& shape);
  [[gnu::always_inline]] inline void write_leaf(const Shape& shape, LeafCursor& values);
  void write_and_remember(const Shape& shape, std::optional<uint32_t> code);
  void write_group(const Shape& shape);
  void write_promoted(const Value& stored, const LeafType& from, const LeafType& to);
  void write_present(const Shape& shape);
  void write_object(const Shape& shape);
  void write_map(const Shape& shape);
  template <class WriteEntry>
  void write_entries(const Shape& shape, std::string_view brackets, const WriteEntry& write_entry);

  void write_variant(const Shape& shape);
  bool is_missing(const Shape& shredded);
  void write_shredded(const Shape& shredded, const VariantMetadata& metadata);
  void write_shredded_object(const Shape& object, const VariantMetadata& metadata,
                             std::optional<VariantValue> rest);

  Shape shape_;
  size_t first_leaf_;
  const Mapping& mapping_;
  std::vector<std::unique_ptr<Leaf>> leaves_;
  JsonWriter json_;
  MapEntries map_entries_;
};

}  // namespace pq
