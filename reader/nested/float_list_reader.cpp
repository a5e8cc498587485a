#include "reader/nested/float_list_reader.h"

#include <cstring>
#include <limits>

#include "reader/base/limits.h"

namespace pq {
namespace {

// Levels and values are decoded this many at a time, so that they stay in the processor's cache.
constexpr size_t floats_at_once = 1024;

char* extend_by_floats(Vector& out, size_t count) {
  const size_t offset = out.extend_heap(count * sizeof(float));
  return out.heap.data() + offset;
}

void store_float(int64_t real_word, char* out) {
  const auto narrow = static_cast<float>(std::bit_cast<double>(real_word));
  std::memcpy(out, &narrow, sizeof narrow);
}

}  // namespace

bool is_float_list(const Field& field) {
  if (field.leaf_count != 1 || (!field.is_repeated() && field.annotation() != Annotation::list)) {
    return false;
  }
  const Shape shape = Shape::of(field);
  if (shape.form != Shape::Form::list || shape.children[0].form != Shape::Form::leaf) return false;
  const Meaning meaning = shape.children[0].field->type.meaning;
  return meaning == Meaning::real || meaning == Meaning::float16;
}

FloatListReader::FloatListReader(const Shape& list, const Chunk& chunk)
    : chunk_(chunk),
      list_level_(list.present_level),
      element_level_(list.repeated->definition_level),
      page_(chunk) {}

// Opens pages until one has an entry left. False at the end of the chunk.
bool FloatListReader::find_entry() {
  while (entries_left_ == 0) {
    const std::optional<PageEntry> entry = chunk_.page(next_page_);
    if (!entry) return false;
    page_.open(*entry);
    ++next_page_;
    entries_left_ = page_.size();
    plain_floats_ = chunk_.leaf().type.physical.type == PhysicalType::float32 ? page_.plain_values()
                                                                              : std::nullopt;
  }
  return true;
}

// Consumes a row's repetition levels, and has `on_entries` consume the rest, a stretch at a time.
template <class OnEntries>
void FloatListReader::take_row(const OnEntries& on_entries) {
  if (!find_entry()) corrupt("a nested column has fewer values than its rows need");
  if (page_.repetition_levels().skip_while_equal(0, 1) == 0) corrupt("a list starts inside a row");
  size_t count = 1;
  do {
    const size_t most = std::min(entries_left_, floats_at_once);
    count += page_.repetition_levels().skip_while_equal(1, most - count);
    entries_left_ -= count;
    if (count != 0) on_entries(count);
    if (std::exchange(count, 0) < most) break;
  } while (find_entry());
  if (++row_ == chunk_.source().rows() && find_entry()) {
    corrupt("a nested column has more values than its rows need");
  }
}

void FloatListReader::seek(uint64_t row) {
  if (row != row_ && chunk_.counts_rows()) {
    const PageEntry entry = chunk_.page_of_row(row);
    if (entry.index >= next_page_) {
      next_page_ = entry.index;
      entries_left_ = 0;
      row_ = entry.span.begin;
    }
  }
  while (row_ < row) take_row([this](size_t count) { skip_entries(count); });
}

void FloatListReader::skip_entries(size_t count) {
  const size_t values =
      page_.definition_levels().skip_counting(chunk_.leaf().definition_level, count);
  if (plain_floats_) {
    plain_floats_->take(values, sizeof(float));
  } else {
    page_.skip(values);
  }
}

void FloatListReader::append_values(size_t count, Vector& out) {
  char* floats = extend_by_floats(out, count);
  if (plain_floats_) {
    std::memcpy(floats, plain_floats_->take(count, sizeof(float)).data(), count * sizeof(float));
    return;
  }
  page_.read(count, values_);
  values_.flatten();
  const int64_t* words = values_.words.data();
  for (size_t i = 0; i < count; ++i) store_float(words[i], floats + i * sizeof(float));
}

// Returns the definition level of the last entry.
uint32_t FloatListReader::append_entries(size_t count, Vector& out) {
  const uint32_t value_level = chunk_.leaf().definition_level;
  RleDecoder& levels = page_.definition_levels();
  uint32_t level = value_level;
  while (count != 0) {
    const size_t values = levels.skip_while_equal(value_level, count);
    if (values != 0) append_values(values, out);
    if (values == count) return value_level;
    levels.read(1, levels_.data());
    level = levels_[0];
    if (level > value_level) corrupt("a level exceeds the schema's");
    if (level >= element_level_) {
      store_float(to_word(std::numeric_limits<double>::quiet_NaN()), extend_by_floats(out, 1));
    }
    count -= values + 1;
  }
  return level;
}

void FloatListReader::append_row(Vector& out) {
  const size_t start = out.heap.size();
  bool is_null = false;
  take_row([&](size_t count) {
    is_null = append_entries(count, out) < list_level_;
    if (out.heap.size() - start > max_value_bytes) {
      fail(ErrorKind::limit, "a value exceeds the limit of ", max_value_bytes, " bytes");
    }
  });
  if (is_null) return out.append(Value());
  out.words.push_back(PackedBytes::pack(start, out.heap.size() - start));
  out.note_kinds(1, Kind::blob);
  out.heap.push_back(0);
}

void FloatListReader::read(const Selection& rows, Vector& out) {
  out.flatten();
  for (size_t i = 0; i < rows.count; ++i) {
    seek(rows.row(i));
    append_row(out);
  }
}

}  // namespace pq
