#include <array>
#include <unordered_map>

#include "reader/aggregate/accumulator.h"
#include "reader/aggregate/exact_sum.h"
#include "reader/aggregate/word_ids.h"
#include "reader/compute/declined.h"
#include "reader/compute/scalar.h"
#include "reader/compute/vectors.h"

namespace pq {
namespace {

/// The numbers of one kind among some rows. Other rows have the word 0.
struct Terms {
  const int64_t* words = nullptr;
  const Kind* kinds = nullptr;  ///< Null if every row is of the kind.
  Kind kind = Kind::null;

  int64_t weight(size_t row) const { return kinds == nullptr || kinds[row] == kind ? 1 : 0; }

  int64_t count(size_t rows) const {
    if (kinds == nullptr) return static_cast<int64_t>(rows);
    return run_wide([*this, rows] { return std::count(kinds, kinds + rows, kind); });
  }
};

bool are_ordinary_reals(const int64_t* words, size_t rows) {
  return run_wide([=] {
    int64_t unusual = 0;
    for (size_t row = 0; row < rows; ++row) {
      unusual |= int64_t{(words[row] & INT64_MAX) >= word_of_real(max_exact_term)};
    }
    return unusual == 0;
  });
}

// Each group's sum is exact. Its reals are kept in two doubles and its integers in one word, and
// the rare rest that does not fit those goes to an `ExactSum`.
class Sums final : public Accumulator {
 public:
  explicit Sums(AggregateFunction function) : may_overflow_(function == AggregateFunction::sum) {}

  void grow(size_t count) override { group_count_ = count; }

  void add(const GroupedRows& rows, const Vector& values) override {
    const Vector& numbers = as_numbers(flat_view(values, flat_), rows.rows);
    const int64_t* words = numbers.words.data();
    if (numbers.kind == Kind::null) return;
    if (numbers.kind == Kind::integer) {
      return add_integers(
          rows, {words, numbers.kinds.empty() ? nullptr : numbers.kinds.data(), Kind::integer});
    }
    if (numbers.kinds.empty() && are_ordinary_reals(words, rows.rows)) {
      return add_reals(rows, {words, nullptr, Kind::real});
    }
    const Kind* kinds = kinds_of(numbers, rows.rows, kinds_);
    const auto terms_of = [&](Kind kind) {
      words_.resize(rows.rows);
      fill_rows(words_.data(), rows.rows,
                [=](size_t row) { return words[row] & -int64_t{kinds[row] == kind}; });
      return Terms{words_.data(), kinds, kind};
    };
    if (numbers.kind == Kind::mixed) add_integers(rows, terms_of(Kind::integer));
    const Terms reals = terms_of(Kind::real);
    if (!are_ordinary_reals(reals.words, rows.rows)) set_infinities_aside(rows);
    add_reals(rows, reals);
  }

  void merge(const Accumulator& other, std::span<const uint32_t> groups) override {
    const auto& theirs = static_cast<const Sums&>(other);
    note_magnitude(theirs.magnitude_);
    if (!theirs.integers_.empty()) grow_to(integers_, group_count_);
    if (!theirs.reals_.empty()) grow_to(reals_, group_count_);
    for (size_t i = 0; i < theirs.integers_.size(); ++i) {
      add_integer(groups[i], theirs.integers_[i].total, theirs.integers_[i].count);
    }
    for (size_t i = 0; i < theirs.reals_.size(); ++i) {
      add_real(groups[i], theirs.reals_[i].high, theirs.reals_[i].count);
      add_real(groups[i], theirs.reals_[i].low, 0);
    }
    for (const auto& [group, rest] : theirs.rests_) rests_[groups[group]].add(rest);
  }

  void results(AggregateFunction function, Results form, std::span<const uint32_t> groups,
               Vector& out) const override {
    ExactSum sum;
    std::string bytes;
    for (const uint32_t group : groups) {
      const IntegerSum integers = group < integers_.size() ? integers_[group] : IntegerSum();
      const RealSum reals = group < reals_.size() ? reals_[group] : RealSum();
      const auto rest = rests_.empty() ? rests_.end() : rests_.find(group);
      if (form == Results::final && rest == rests_.end() &&
          (integers.count == 0) != (reals.count == 0)) {
        out.append(simple_result(function, integers, reals));
        continue;
      }
      sum.clear();
      sum.add_integers(integers.total, integers.count);
      sum.add_reals(reals.low, 0);
      sum.add_reals(reals.high, reals.count);
      if (rest != rests_.end()) sum.add(rest->second);
      if (form == Results::partial) sum.encode(bytes);
      out.append(form == Results::final ? sum.result(function) : Value::blob(bytes));
    }
  }

  size_t bytes() const override {
    constexpr size_t bytes_of_a_rest = 256;
    return used_bytes(integers_) + used_bytes(reals_) + rests_.size() * bytes_of_a_rest;
  }

 private:
  struct IntegerSum {
    int64_t total = 0;
    int64_t count = 0;
  };
  struct RealSum {
    double high = 0;
    double low = 0;
    int64_t count = 0;
  };

  // For a group with numbers of one kind.
  static Value simple_result(AggregateFunction function, IntegerSum integers, RealSum reals) {
    const bool is_real = reals.count != 0;
    if (function == AggregateFunction::sum && !is_real) return Value::integer(integers.total);
    const double total = is_real ? reals.high + reals.low : static_cast<double>(integers.total);
    const auto count = static_cast<double>(integers.count + reals.count);
    return Value::real(function == AggregateFunction::average ? total / count : total);
  }

  const Vector& as_numbers(const Vector& values, size_t rows) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it outlives the batch.
    if (holds_numbers(values)) return values;
    numbers_.reset();
    for (size_t row = 0; row < rows; ++row) {
      const Value value = values.at(row);
      numbers_.append(value.is_null() ? value : as_number(value));
    }
    return numbers_;
  }

  // Whether SQLite's sum() overflows depends on the order of the rows, unless even this cannot.
  void note_magnitude(double added) {
    magnitude_ += added;
    if (may_overflow_ && magnitude_ > 9.2e18) decline("a sum of integers may overflow");
  }

  void add_integer(uint32_t group, int64_t term, int64_t count) {
    IntegerSum& sum = integers_[group];
    sum.count += count;
    int64_t total = 0;
    if (!__builtin_add_overflow(sum.total, term, &total)) [[likely]] {
      sum.total = total;
    } else {
      rests_[group].add_integers(term, 0);
    }
  }

  void add_integers(const GroupedRows& rows, const Terms& terms) {
    grow_to(integers_, group_count_);
    // Sizes are added up in halves, which cannot overflow.
    const auto [total, upper, lower] = run_wide([words = terms.words, size = rows.rows] {
      std::array<uint64_t, 3> sums = {};
      for (size_t row = 0; row < size; ++row) {
        const auto word = static_cast<uint64_t>(words[row]);
        const uint64_t magnitude = words[row] < 0 ? 0 - word : word;
        sums = {sums[0] + word, sums[1] + (magnitude >> 32), sums[2] + (magnitude & UINT32_MAX)};
      }
      return sums;
    });
    const double magnitude = static_cast<double>(upper) * 0x1p32 + static_cast<double>(lower);
    note_magnitude(magnitude);
    if (rows.groups == nullptr && magnitude < 0x1p62) {
      return add_integer(0, static_cast<int64_t>(total), terms.count(rows.rows));
    }
    rows.for_each(0, integers_, [this, terms](uint32_t group, size_t row) {
      add_integer(group, terms.words[row], terms.weight(row));
    });
  }

  void add_real(uint32_t group, double term, int64_t count) {
    RealSum& sum = reals_[group];
    sum.count += count;
    const double lost = add_with_error(sum.low, add_with_error(sum.high, term));
    if (lost != 0) [[unlikely]] {
      keep_rest(group, lost);
    }
  }

  [[gnu::noinline]] void keep_rest(uint32_t group, double rest) {
    rests_[group].add_reals(rest, 0);
  }

  void add_reals(const GroupedRows& rows, const Terms& terms) {
    grow_to(reals_, group_count_);
    const size_t done = rows.groups == nullptr ? add_in_lanes(terms, rows.rows) : 0;
    rows.for_each(done, reals_, [this, terms](uint32_t group, size_t row) {
      add_real(group, real_of_word(terms.words[row]), terms.weight(row));
    });
  }

  // For one group, adds up many sums side by side. Returns how many rows that has dealt with.
  size_t add_in_lanes(const Terms& terms, size_t rows) {
    constexpr size_t width = 16;
    struct Lanes {
      std::array<double, width> high, low, lost;
    };
    const size_t whole = rows / width * width;
    const Lanes lanes = run_wide([words = terms.words, whole] {
      Lanes sums = {};
      for (size_t row = 0; row < whole; row += width) {
#pragma GCC unroll 1
        for (size_t i = 0; i < width; ++i) {
          const double error = add_with_error(sums.high[i], real_of_word(words[row + i]));
          sums.lost[i] += std::abs(add_with_error(sums.low[i], error));
        }
      }
      return sums;
    });
    if (lanes.lost != std::array<double, width>{}) return 0;
    for (const double part : lanes.high) add_real(0, part, 0);
    for (const double part : lanes.low) add_real(0, part, 0);
    reals_[0].count += terms.count(whole);
    return whole;
  }

  void set_infinities_aside(const GroupedRows& rows) {
    for (size_t row = 0; row < rows.rows; ++row) {
      const double term = real_of_word(words_[row]);
      if (std::abs(term) < max_exact_term) continue;
      if (!std::isinf(term)) decline("a sum of reals may overflow");
      keep_rest(rows.group(row), term);
      words_[row] = 0;
    }
  }

  bool may_overflow_;
  double magnitude_ = 0;  // Of all integers together.
  size_t group_count_ = 0;
  // Each of these two grows only when it is needed.
  Buffer<IntegerSum> integers_;
  Buffer<RealSum> reals_;
  std::unordered_map<uint32_t, ExactSum> rests_;

  Vector flat_;
  Vector numbers_;
  Buffer<Kind> kinds_;
  Buffer<int64_t> words_;
};

}  // namespace

std::unique_ptr<Accumulator> make_sums(AggregateFunction function) {
  return std::make_unique<Sums>(function);
}

}  // namespace pq
