#pragma once

#include <optional>
#include <string>

#include "reader/base/vector.h"
#include "reader/types/leaf_type.h"
#include "reader/types/sql_type.h"

namespace pq {

struct MappingOptions {
  std::optional<TimeUnit> timestamp_unit;  ///< Empty for text.
  bool decimals_as_text = false;
  bool binary_as_text = false;

  bool operator==(const MappingOptions&) const = default;
};

/// The closed interval of integers [low, high].
struct IntegerInterval {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  bool contains(int64_t number) const { return number >= low && number <= high; }
  bool operator==(const IntegerInterval&) const = default;
};

/// Turns one leaf's values from their stored form into SQL values. Immutable.
class Mapping {
 public:
  Mapping() = default;
  Mapping(const LeafType& type, const MappingOptions& options);

  /// This mapping, for a column of type `column_type` that other files widened.
  Mapping widened_to(SqlType column_type) const;

  const LeafType& type() const { return type_; }
  SqlType sql_type() const { return sql_type_; }

  /// Whether different stored values, NaN aside, always give different SQL values.
  bool is_exact() const;

  /// Whether stored values are SQL values already, once their kind is set to `sql_kind()`.
  bool is_identity() const { return is_identity_; }

  /// The kind of every SQL value that is not NULL, or `mixed`.
  Kind sql_kind() const;

  /// The result may point into `stored` or `scratch`.
  Value convert(const Value& stored, std::string& scratch) const {
    if (!is_identity_ || stored.is_null()) return convert_changing(stored, scratch);
    return {has_bytes(stored.kind) ? sql_kind() : stored.kind, stored.word, stored.bytes};
  }

  /// Appends the SQL values of flat `stored` to `out`.
  void convert(const Vector& stored, Vector& out) const;

  /// For stored integers: an interval within which a greater one never gives a smaller SQL value.
  /// Dates past year 9999, for example, sort differently as text.
  std::optional<IntegerInterval> ordered_integers() const;

  /// Whether SQL values keep Parquet's sort order for the type between two stored values.
  bool keeps_order(const Value& low, const Value& high) const;

  bool operator==(const Mapping&) const = default;

 private:
  Value convert_changing(const Value& stored, std::string& scratch) const;
  Value convert_decimal(const Value& stored, std::string& scratch) const;
  Value convert_timestamp(const Value& stored, std::string& scratch) const;
  bool has_place_in_order(const Value& stored) const;

  LeafType type_;
  SqlType sql_type_ = SqlType::null;
  TimeUnit timestamp_unit_ = TimeUnit::nanos;  // When timestamps are numbers.
  bool is_identity_ = false;
};

/// Lower case with hyphens, from 16 bytes.
void append_uuid(std::string_view bytes, std::string& out);

}  // namespace pq
