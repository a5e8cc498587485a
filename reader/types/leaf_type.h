#pragma once

#include <cstdint>
#include <string>

#include "reader/base/vector.h"
#include "reader/encoding/decoder.h"
#include "reader/format/schema_element.h"

namespace pq {

/// What a leaf's values stand for. An annotation that is unknown, or that does not suit the
/// physical type, leaves the meaning of the physical type.
enum class Meaning : uint8_t {
  null,
  boolean,
  integer,
  uint32,
  uint64,
  real,
  float16,
  decimal,
  date,
  time,
  timestamp,
  int96,
  text,
  json,
  uuid,
  interval,
  binary,
  opaque  // `opaque`: BSON and the geospatial types.
};

/// The type of a leaf column, and its *stored form*: the cheapest form in which its values compare.
///
/// Integers, dates, times and decimals of up to 18 digits are stored as integers (UINT64 as its
/// bits), every float as a real, text as text, and the rest as blobs.
struct LeafType {
  Physical physical;
  LogicalType logical;
  Meaning meaning = Meaning::null;

  static LeafType of(const SchemaElement& element);

  Kind stored_kind() const;
  TimeUnit unit() const { return logical.unit.value_or(TimeUnit::nanos); }

  /// Turns what a `Decoder` wrote into the stored form, in place, and sets the vector's kind.
  void to_stored_form(Vector& decoded) const;

  /// As in `INT64 TIMESTAMP(MICROS, UTC)`.
  std::string describe() const;

  bool operator==(const LeafType&) const = default;
};

}  // namespace pq
