#include "reader/filter/trust.h"

#include <algorithm>

#include "reader/base/text.h"
#include "reader/types/decimal.h"

namespace pq {
namespace {

bool is_written_by(const ChunkSource& source, std::string_view writer) {
  return source.file->footer().created_by().starts_with(writer);
}

// Polars puts no version in `created_by`, so its faults are assumed of every release.
bool is_polars(const ChunkSource& source) { return is_written_by(source, "Polars"); }

bool is_parquet_cpp_before(int major_version, const ChunkSource& source) {
  constexpr std::string_view prefix = "parquet-cpp";
  constexpr std::string_view label = " version ";
  std::string_view writer = source.file->footer().created_by();
  const size_t at = writer.find(label);
  if (!writer.starts_with(prefix) || at == std::string_view::npos) return false;
  writer.remove_prefix(at + label.size());
  return parse_integer(writer.substr(0, writer.find('.'))).value_or(0) < major_version;
}

bool is_number_type(const LeafType& type) {
  const PhysicalType physical = type.physical.type;
  return physical != PhysicalType::byte_array && physical != PhysicalType::fixed_len_byte_array &&
         physical != PhysicalType::int96;
}

bool has_defined_order(const ChunkSource& source) {
  const LeafType& type = source.leaf->type;
  const ColumnOrder order = source.file->footer().column_order(source.leaf->first_leaf);
  // Without an order of their own, INT96 bounds were compared as bytes.
  if (type.meaning == Meaning::int96) return order == ColumnOrder::int96_timestamp;
  if (order == ColumnOrder::ieee_754_total) return type.stored_kind() == Kind::real;
  if (order != ColumnOrder::absent && order != ColumnOrder::type_defined) return false;
  // An annotation that went unrecognised may define any order.
  const Annotation annotation = type.logical.annotation;
  const bool is_physical = type.meaning == Meaning::binary || type.meaning == Meaning::real ||
                           type.meaning == Meaning::boolean ||
                           (type.meaning == Meaning::integer && annotation != Annotation::integer);
  if (is_physical) return annotation == Annotation::none;
  return type.meaning != Meaning::opaque || annotation == Annotation::bson;
}

// For Arrow's dictionary arrays, parquet-cpp counted the dictionary's NULLs, not the rows'.
bool may_omit_nulls(const ChunkSource& source, const ColumnChunk& chunk) {
  return chunk.type == PhysicalType::byte_array && chunk.lists_dictionary() &&
         is_parquet_cpp_before(6, source);
}

bool writer_bounds_are_sound(const ChunkSource& source, const ColumnChunk& chunk,
                             std::string_view max) {
  const LeafType& type = source.leaf->type;
  // Both misorder decimals of either sign that are stored as bytes.
  if (type.meaning == Meaning::decimal && !is_number_type(type)) {
    if (is_polars(source) || is_parquet_cpp_before(4, source)) return false;
  }
  // It cuts a bound at 16 bytes without rounding the upper one up, and bounds a UUID by its text.
  if (max.size() >= 16 && is_written_by(source, "hyparquet")) return false;
  // It shifts the bounds of local times to UTC, and not the values.
  if ((type.meaning == Meaning::timestamp || type.meaning == Meaning::date) &&
      is_written_by(source, "Parquet.Net")) {
    return false;
  }
  // The bounds of ordered categories follow the order of the categories.
  return !is_written_by(source, "fastparquet") ||
         (!chunk.lists_dictionary() && chunk.dictionary_page_offset <= 0);
}

// Polars flags a float page that has a NaN as all NULL, and leaves it out of the chunk's bounds.
bool polars_float_bounds_cover_all_pages(const ChunkSource& source, const ColumnChunk& chunk) {
  Buffer<char> bytes;
  const std::optional<ColumnIndex> index = read_column_index(source, chunk, bytes);
  return index && !index->null_pages.empty() &&
         std::find(index->null_pages.begin(), index->null_pages.end(), true) ==
             index->null_pages.end();
}

template <class List>
std::optional<int64_t> item(const List& list, size_t index) {
  return index < list.size() ? std::optional(list[index]) : std::nullopt;
}

}  // namespace

std::optional<ColumnIndex> read_column_index(const ChunkSource& source, const ColumnChunk& chunk,
                                             Buffer<char>& bytes) {
  if (!chunk.column_index.present()) return std::nullopt;
  try {
    source.read(chunk.column_index.offset, chunk.column_index.length, bytes);
    return parse_column_index(view(bytes));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::corrupt) throw;
    return std::nullopt;
  }
}

// NULL if the bytes are no value of the type, or a NaN.
Value Trust::stored_bound(std::string_view bytes, const LeafType& type) {
  const bool may_be_shortened = type.meaning == Meaning::text || type.meaning == Meaning::json ||
                                type.meaning == Meaning::binary || type.meaning == Meaning::opaque;
  if (may_be_shortened) return {type.stored_kind(), 0, bytes};
  const size_t width = type.physical.type == PhysicalType::boolean ? 1 : type.physical.width();
  if (bytes.empty() || (width != 0 && bytes.size() != width) || bytes.size() > 64) return {};
  if (type.stored_kind() == Kind::blob) return Value::blob(bytes);
  int64_t word = 0;
  switch (type.physical.type) {
    case PhysicalType::boolean:
      word = bytes[0] & 1;
      break;
    case PhysicalType::int32:
      word = load<int32_t>(bytes.data());
      break;
    case PhysicalType::float32:
      word = to_word(load<float>(bytes.data()));
      break;
    case PhysicalType::int64:
    case PhysicalType::float64:
      word = load<int64_t>(bytes.data());
      break;
    default:
      if (type.meaning == Meaning::decimal && !narrow_unscaled(bytes)) return {};
      word = Slice::pack(0, bytes.size());
  }
  decoded_.reset();
  decoded_.borrowed = bytes.data();
  decoded_.words.push_back(word);
  type.to_stored_form(decoded_);
  return decoded_.at(0);
}

Zone Trust::zone(const ChunkSource& source, const ColumnChunk& chunk, const Mapping& mapping,
                 const Statistics& statistics, uint64_t rows) {
  const LeafType& type = source.leaf->type;
  if (type.meaning == Meaning::null) return Zone::of_constant({});
  Zone zone;
  // NaN is NULL in SQLite, but null_count leaves it out.
  zone.may_have_nulls = (source.leaf->definition_level != 0 &&
                         (statistics.null_count != 0 || may_omit_nulls(source, chunk))) ||
                        (type.stored_kind() == Kind::real && statistics.nan_count != 0);
  // Polars multiplies some null counts by the number of pages, so bounds overrule a count.
  const bool has_any_bound =
      statistics.min || statistics.max || statistics.deprecated_min || statistics.deprecated_max;
  zone.may_have_values =
      has_any_bound || !zone.may_have_nulls || statistics.null_count != static_cast<int64_t>(rows);

  auto min = statistics.min;
  auto max = statistics.max;
  // The deprecated bounds were compared as signed, whatever the type.
  if ((!min || !max) && is_number_type(type) && type.meaning != Meaning::uint32 &&
      type.meaning != Meaning::uint64) {
    min = statistics.deprecated_min;
    max = statistics.deprecated_max;
  }
  if (!min || !max || type.meaning == Meaning::interval || !has_defined_order(source) ||
      !writer_bounds_are_sound(source, chunk, *max) || type.logical.scale > max_decimal_digits) {
    return zone;
  }
  const Value low = stored_bound(*min, type);
  const Value high = stored_bound(*max, type);
  if (const auto bounds = mapping.convert_bounds({low, high}, lower_text_, upper_text_)) {
    zone.lower = bounds->lower;
    zone.upper = bounds->upper;
  }
  return zone;
}

Zone Trust::chunk_zone(const ChunkSource& source, const ColumnChunk& chunk,
                       const Mapping& mapping) {
  if (!chunk.has_metadata || chunk.is_encrypted || chunk.type != source.leaf->type.physical.type) {
    return {};
  }
  const Zone claimed = zone(source, chunk, mapping, chunk.statistics, source.rows());
  if (claimed.has_bounds() && source.leaf->type.stored_kind() == Kind::real && is_polars(source) &&
      !polars_float_bounds_cover_all_pages(source, chunk)) {
    return {};
  }
  return claimed;
}

Zone Trust::page_zone(const Chunk& chunk, const Mapping& mapping, const Statistics& statistics,
                      uint64_t rows) {
  return zone(chunk.source(), chunk.metadata(), mapping, statistics, rows);
}

Zone Trust::page_zone(const Chunk& chunk, const Mapping& mapping, const ColumnIndex& index,
                      const PageEntry& page) {
  Statistics statistics;
  statistics.null_count = item(index.null_counts, page.index);
  statistics.nan_count = item(index.nan_counts, page.index);
  if (!index.null_pages[page.index]) {
    statistics.min = index.min_values[page.index];
    statistics.max = index.max_values[page.index];
  } else if (statistics.null_count != static_cast<int64_t>(page.span.size())) {
    return {};  // The flag is believed only where the count agrees.
  }
  return page_zone(chunk, mapping, statistics, page.span.size());
}

std::optional<int64_t> Trust::null_count(const ChunkSource& source, const ColumnChunk& chunk) {
  const Statistics& statistics = chunk.statistics;
  const LeafType& type = source.leaf->type;
  if (source.leaf->definition_level == 0) return 0;
  if (!statistics.null_count || *statistics.null_count < 0 ||
      *statistics.null_count > chunk.num_values || may_omit_nulls(source, chunk)) {
    return std::nullopt;
  }
  const bool may_be_multiplied =
      is_polars(source) && type.physical.type == PhysicalType::byte_array;
  return may_be_multiplied && *statistics.null_count != 0 ? std::nullopt : statistics.null_count;
}

}  // namespace pq
