#include "reader/column/flat_reader.h"

namespace pq {
namespace {

// Spreads `values` out in place, last first, to the rows whose level is `present`.
template <class T>
void spread(Buffer<T>& values, std::span<const uint32_t> levels, uint32_t present, T null) {
  size_t unplaced = values.size();
  values.resize(levels.size());
  T* data = values.data();
  size_t row = levels.size();
  while (unplaced != 0 && unplaced != row) {
    --row;
    const bool is_present = levels[row] == present;
    const T value = data[unplaced - 1];
    data[row] = is_present ? value : null;
    unplaced -= static_cast<size_t>(is_present);
  }
  if (unplaced == 0) std::fill_n(data, row, null);
}

void insert_nulls(std::span<const uint32_t> levels, uint32_t present, Vector& out) {
  if (out.size() == levels.size()) return;
  if (out.dictionary) {
    spread(out.codes, levels, present, static_cast<uint32_t>(out.dictionary->size() - 1));
    out.has_null_codes = true;
    return;
  }
  spread(out.words, levels, present, int64_t{0});
  out.kinds.resize(levels.size());
  const Kind kind = out.kind;
  Kind* kinds = out.kinds.data();
  for (size_t row = 0; row < levels.size(); ++row) {
    kinds[row] = levels[row] == present ? kind : Kind::null;
  }
}

}  // namespace

void FlatReader::seek(uint64_t row) {
  if (!unread_.contains(row)) {
    const PageEntry entry = chunk_.page_of_row(row);
    unread_ = {};
    page_.open(entry);
    unread_ = entry.span;
  }
  const uint32_t present = chunk_.leaf().definition_level;
  page_.skip(page_.definition_levels().skip_counting(present, row - unread_.begin));
  unread_.begin = row;
}

size_t FlatReader::read_some(const Selection& rows, Vector& out) {
  const uint64_t first = rows.row(0);
  seek(first);
  Selection here = rows;
  here.count = rows.count_before(unread_.end);
  const size_t span = here.row(here.count - 1) - first + 1;
  if (!page_.definition_levels().skip_repeat_of(chunk_.leaf().definition_level, span)) {
    read_with_nulls(here, span, out);
  } else if (span == here.count) {
    page_.read(span, out);
  } else {
    indexes_.resize(here.count);
    uint32_t* indexes = indexes_.data();
    const uint32_t shift = here.offsets[0];
    for (size_t i = 0; i < here.count; ++i) indexes[i] = here.offsets[i] - shift;
    page_.pick(indexes_, span, out);
  }
  unread_.begin += span;
  return here.count;
}

void FlatReader::read_with_nulls(const Selection& rows, size_t span, Vector& out) {
  const uint32_t present = chunk_.leaf().definition_level;
  levels_.resize(span);
  uint32_t* levels = levels_.data();
  page_.definition_levels().read(span, levels);
  uint32_t values = 0;
  uint32_t overflow = 0;
  for (size_t row = 0; row < span; ++row) {
    values += static_cast<uint32_t>(levels[row] == present);
    overflow |= static_cast<uint32_t>(levels[row] > present);
  }
  if (overflow != 0) corrupt("a definition level exceeds the schema's");
  if (span == rows.count) {
    page_.read(values, out);
  } else {
    // Keeps the selected rows' levels, and finds their places among the values.
    indexes_.resize(rows.count);
    size_t picked = 0;
    uint32_t values_before = 0;
    size_t row = 0;
    for (size_t i = 0; i < rows.count; ++i, ++row) {
      for (const size_t next = rows.offsets[i] - rows.offsets[0]; row < next; ++row) {
        values_before += static_cast<uint32_t>(levels[row] == present);
      }
      levels[i] = levels[row];
      indexes_[picked] = values_before;
      picked += static_cast<size_t>(levels[i] == present);
      values_before += static_cast<uint32_t>(levels[i] == present);
    }
    page_.pick({indexes_.data(), picked}, values, out);
  }
  insert_nulls({levels, rows.count}, present, out);
}

}  // namespace pq
