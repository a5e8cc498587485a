#include "reader/types/mapping.h"

#include "reader/base/byte_cursor.h"
#include "reader/base/text.h"
#include "reader/types/decimal.h"
#include "reader/types/temporal.h"

namespace pq {
namespace {

SqlType sql_type_of(const LeafType& type, const MappingOptions& options) {
  switch (type.meaning) {
    case Meaning::null:
      return SqlType::null;
    case Meaning::boolean:
      return SqlType::boolean;
    case Meaning::integer:
    case Meaning::uint32:
      return SqlType::integer;
    case Meaning::uint64:
      return SqlType::any;
    case Meaning::real:
    case Meaning::float16:
      return SqlType::real;
    case Meaning::decimal:
      if (type.logical.scale != 0) return options.decimals_as_text ? SqlType::text : SqlType::real;
      return type.stored_kind() == Kind::integer ? SqlType::integer : SqlType::any;
    case Meaning::date:
      return SqlType::date;
    case Meaning::time:
      return SqlType::time;
    case Meaning::timestamp:
    case Meaning::int96:
      return options.timestamp_unit ? SqlType::integer : SqlType::timestamp;
    case Meaning::text:
      return SqlType::text;
    case Meaning::json:
    case Meaning::interval:
      return SqlType::json;
    case Meaning::uuid:
      return SqlType::uuid;
    case Meaning::binary:
      return options.binary_as_text ? SqlType::text : SqlType::blob;
    case Meaning::opaque:
      break;
  }
  return SqlType::blob;
}

template <class Format>
Value temporal_text(std::string& scratch, const Format& format) {
  if (scratch.size() < max_temporal_text) scratch.resize(max_temporal_text);
  return Value::text({scratch.data(), format(scratch.data())});
}

// Formats straight into the heap. A NULL row's word is 0, which formats harmlessly.
template <class Format>
void append_temporal_texts(const Vector& stored, Vector& out, const Format& format) {
  const size_t count = stored.words.size();
  size_t offset = out.extend_heap(count * max_temporal_text);
  char* heap = out.heap.data();
  int64_t* words = out.words.extend(count);
  for (size_t row = 0; row < count; ++row) {
    char* end = format(stored.words[row], heap + offset);
    *end = 0;
    const auto length = static_cast<size_t>(end - heap) - offset;
    words[row] = Slice::pack(offset, length);
    offset += length + 1;
  }
  out.heap.resize(offset);
}

void append_reals(const Vector& stored, int scale, Vector& out) {
  const bool has_exact_power = std::cmp_less(scale, exact_powers_of_ten.size());
  const double power = has_exact_power ? exact_powers_of_ten[static_cast<size_t>(scale)] : 1;
  int64_t* words = out.words.extend(stored.words.size());
  for (const int64_t unscaled : stored.words) {
    *words++ = to_word(has_exact_power && is_exact_double(unscaled)
                           ? static_cast<double>(unscaled) / power
                           : decimal_to_double(Value::integer(unscaled), scale));
  }
}

// Gives the rows just appended to `out` the kind `kind`, or NULL where `stored` has one.
void copy_nulls(const Vector& stored, Kind kind, Vector& out) {
  const size_t count = stored.words.size();
  out.note_kinds(count, kind);
  if (stored.kinds.empty()) return;
  out.kinds.resize(out.words.size(), kind);
  const Kind* from = stored.kinds.data();
  Kind* kinds = out.kinds.end() - count;
  int64_t* words = out.words.end() - count;
  for (size_t row = 0; row < count; ++row) {
    const bool is_null = from[row] == Kind::null;
    kinds[row] = is_null ? Kind::null : kind;
    words[row] = is_null ? 0 : words[row];
  }
}

int64_t saturate(__int128_t number) {
  return static_cast<int64_t>(std::clamp<__int128_t>(number, INT64_MIN, INT64_MAX));
}

}  // namespace

void append_uuid(std::string_view bytes, std::string& out) {
  const size_t start = out.size();
  out.resize(start + 36, '-');
  char* next = &out[start];
  for (size_t i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) ++next;
    const auto byte = static_cast<uint8_t>(bytes[i]);
    *next++ = lower_hex_digits[byte >> 4];
    *next++ = lower_hex_digits[byte & 15];
  }
}

Mapping::Mapping(const LeafType& type, const MappingOptions& options)
    : type_(type),
      sql_type_(sql_type_of(type, options)),
      timestamp_unit_(options.timestamp_unit.value_or(TimeUnit::nanos)) {
  using enum Meaning;
  const Meaning meaning = type.meaning;
  if (meaning == decimal) {
    is_identity_ = sql_type_ == SqlType::integer;
  } else if (meaning == timestamp) {
    is_identity_ = options.timestamp_unit == type.unit();
  } else {
    is_identity_ = meaning != null && meaning != uint64 && meaning != date && meaning != time &&
                   meaning != int96 && meaning != uuid && meaning != interval;
  }
}

Mapping Mapping::widened_to(SqlType column_type) const {
  Mapping widened = *this;
  if (sql_type_ == SqlType::integer && column_type == SqlType::real) {
    widened.sql_type_ = SqlType::real;
    widened.is_identity_ = false;
  }
  return widened;
}

Kind Mapping::sql_kind() const {
  switch (sql_type_) {
    case SqlType::null:
      return Kind::null;
    case SqlType::any:
      return Kind::mixed;
    case SqlType::boolean:
    case SqlType::integer:
      return Kind::integer;
    case SqlType::real:
      return Kind::real;
    case SqlType::blob:
      return Kind::blob;
    default:
      return Kind::text;
  }
}

bool Mapping::is_exact() const {
  const Meaning meaning = type_.meaning;
  if ((meaning == Meaning::timestamp || meaning == Meaning::int96) &&
      sql_type_ != SqlType::timestamp) {
    return sql_type_ == SqlType::integer && timestamp_unit_ >= type_.unit();
  }
  if (sql_type_ != SqlType::real || is_identity_) return true;
  return meaning != Meaning::decimal && type_.physical.type == PhysicalType::int32;
}

Value Mapping::convert_decimal(const Value& stored, std::string& scratch) const {
  const int scale = type_.logical.scale;
  if (sql_type_ == SqlType::real) return Value::real(decimal_to_double(stored, scale));
  if (scale == 0) {
    if (stored.kind == Kind::integer) return stored;
    if (const auto number = narrow_unscaled(stored.bytes)) return Value::integer(*number);
  }
  scratch.clear();
  append_decimal(stored, scale, scratch);
  return Value::text(scratch);
}

Value Mapping::convert_timestamp(const Value& stored, std::string& scratch) const {
  const Instant instant = type_.meaning == Meaning::int96
                              ? Instant::from_int96(stored.bytes)
                              : Instant::from_ticks(stored.word, type_.unit());
  const auto as_text = [&] {
    return temporal_text(scratch, [&](char* out) { return format_timestamp(instant, out); });
  };
  if (sql_type_ == SqlType::timestamp) return as_text();
  const auto ticks = instant.to_ticks(timestamp_unit_);
  if (!ticks) {
    fail(ErrorKind::limit, "timestamp ", as_text().bytes,
         " overflows a 64-bit integer; use a coarser unit, or timestamps=text");
  }
  return sql_type_ == SqlType::real ? Value::real(static_cast<double>(*ticks))
                                    : Value::integer(*ticks);
}

Value Mapping::convert_changing(const Value& stored, std::string& scratch) const {
  if (stored.is_null()) return {};
  switch (type_.meaning) {
    case Meaning::integer:
    case Meaning::uint32:
      return Value::real(static_cast<double>(stored.word));
    case Meaning::uint64:
      if (stored.word >= 0) return stored;
      scratch = std::to_string(static_cast<uint64_t>(stored.word));
      return Value::text(scratch);
    case Meaning::decimal:
      return convert_decimal(stored, scratch);
    case Meaning::date:
      return temporal_text(scratch, [&](char* out) { return format_date(stored.word, out); });
    case Meaning::time:
      return temporal_text(scratch,
                           [&](char* out) { return format_time(stored.word, type_.unit(), out); });
    case Meaning::timestamp:
    case Meaning::int96:
      return convert_timestamp(stored, scratch);
    case Meaning::uuid:
      scratch.clear();
      append_uuid(stored.bytes, scratch);
      return Value::text(scratch);
    case Meaning::interval: {
      const char* parts = stored.bytes.data();
      scratch =
          concat("{\"months\":", load<uint32_t>(parts), ",\"days\":", load<uint32_t>(parts + 4),
                 ",\"milliseconds\":", load<uint32_t>(parts + 8), "}");
      return Value::text(scratch);
    }
    default:
      return {};
  }
}

void Mapping::convert(const Vector& stored, Vector& out) const {
  out.flatten();
  const Meaning meaning = type_.meaning;
  const TimeUnit unit = type_.unit();
  if (is_identity_ && stored.kind == sql_kind()) {
    out.append(stored);
  } else if (meaning == Meaning::date) {
    append_temporal_texts(stored, out, format_date);
    copy_nulls(stored, Kind::text, out);
  } else if (meaning == Meaning::timestamp && sql_type_ == SqlType::timestamp) {
    append_temporal_texts(stored, out, [unit](int64_t ticks, char* text) {
      return format_timestamp(Instant::from_ticks(ticks, unit), text);
    });
    copy_nulls(stored, Kind::text, out);
  } else if (meaning == Meaning::decimal && stored.kind == Kind::integer &&
             sql_type_ == SqlType::real) {
    append_reals(stored, type_.logical.scale, out);
    copy_nulls(stored, Kind::real, out);
  } else {
    std::string scratch;
    for (size_t row = 0; row < stored.size(); ++row) out.append(convert(stored.at(row), scratch));
  }
}

std::optional<IntegerInterval> Mapping::ordered_integers() const {
  if (type_.stored_kind() != Kind::integer) return std::nullopt;
  const int64_t per_second = ticks_per_second(type_.unit());
  switch (type_.meaning) {
    case Meaning::null:
      return std::nullopt;
    case Meaning::uint64:
      return IntegerInterval{0, INT64_MAX};
    case Meaning::date:
      return IntegerInterval{first_sortable_day, last_sortable_day};
    case Meaning::time:
      return IntegerInterval{0, seconds_per_day * per_second};
    case Meaning::timestamp: {
      if (sql_type_ == SqlType::timestamp) {
        const __int128_t per_day = __int128_t{seconds_per_day} * per_second;
        return IntegerInterval{saturate(first_sortable_day * per_day),
                               saturate((last_sortable_day + 1) * per_day - 1)};
      }
      const int64_t factor = std::max<int64_t>(ticks_per_second(timestamp_unit_) / per_second, 1);
      return IntegerInterval{INT64_MIN / factor, INT64_MAX / factor};
    }
    default:
      if (sql_type_ == SqlType::text) return std::nullopt;
      return IntegerInterval{};
  }
}

bool Mapping::has_place_in_order(const Value& stored) const {
  switch (type_.meaning) {
    case Meaning::decimal:
      return sql_type_ == SqlType::real ||
             (sql_type_ == SqlType::any && narrow_unscaled(stored.bytes).has_value());
    case Meaning::int96: {
      const Instant instant = Instant::from_int96(stored.bytes);
      return instant.day() >= first_sortable_day && instant.day() <= last_sortable_day &&
             (sql_type_ == SqlType::timestamp || instant.to_ticks(timestamp_unit_));
    }
    case Meaning::uuid:
      return true;
    default:
      return is_identity_;
  }
}

bool Mapping::keeps_order(const Value& low, const Value& high) const {
  if (low.is_null() || high.is_null()) return false;
  if (low.kind != Kind::integer) return has_place_in_order(low) && has_place_in_order(high);
  const auto ordered = ordered_integers();
  return ordered && ordered->contains(low.word) && ordered->contains(high.word);
}

}  // namespace pq
