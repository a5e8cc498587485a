#pragma once

#include <array>

#include "reader/base/value.h"
#include "reader/types/decimal.h"
#include "reader/write/write_plan.h"

namespace pq {

/// Which kinds of value a column has held, and from which row.
class ValueKinds {
 public:
  /// Rows count from 1.
  void note(Kind kind, int64_t word, uint64_t row) {
    uint64_t& first = first_rows_[static_cast<size_t>(kind)];
    if (first == 0) first = row;
    if (kind == Kind::integer && !is_exact_double(word)) note_large_integer(word, row);
  }

  /// The one of INTEGER, REAL, TEXT and BLOB that holds them all, or `null` if all were NULL.
  /// Throws if there is none.
  SqlType common_type(const OutputColumn& column) const;

 private:
  void note_large_integer(int64_t number, uint64_t row);
  uint64_t first_row(Kind kind) const { return first_rows_[static_cast<size_t>(kind)]; }

  std::array<uint64_t, static_cast<size_t>(Kind::mixed)> first_rows_{};  // 0 for none.
  uint64_t first_inexact_row_ = 0;  // Of an integer that no double equals.
};

[[noreturn]] void refuse_bad_text(const OutputColumn& column, uint64_t row);

}  // namespace pq
