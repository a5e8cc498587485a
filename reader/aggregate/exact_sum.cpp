#include "reader/aggregate/exact_sum.h"

#include <cstring>

#include "reader/base/byte_cursor.h"

namespace pq {
namespace {

// These wrap, since `add_encoded` may be given any bytes.
template <class Unsigned, class T>
void add_wrapping(T& sum, T term) {
  sum = static_cast<T>(static_cast<Unsigned>(sum) + static_cast<Unsigned>(term));
}

// Shewchuk's growing of an expansion.
void add_part(double term, std::vector<double>& parts) {
  size_t kept = 0;
  for (const double part : parts) {
    const double error = add_with_error(term, part);
    if (error != 0) parts[kept++] = error;
  }
  parts.resize(kept);
  if (term != 0) parts.push_back(term);
}

double nearest_to_sum(const std::vector<double>& parts) {
  double sum = 0;
  for (size_t left = parts.size(); left-- > 0;) {
    const double error = add_with_error(sum, parts[left]);
    if (error == 0) continue;
    // What looked like a tie is none if the smaller parts lean the same way.
    const bool leans_on = left != 0 && (parts[left - 1] < 0) == (error < 0);
    const double beyond = sum + 2 * error;
    return leans_on && beyond - sum == 2 * error ? beyond : sum;
  }
  return sum;
}

}  // namespace

void ExactSum::add_totals(const Totals& other) {
  add_wrapping<__uint128_t>(totals_.integers, other.integers);
  add_wrapping<uint64_t>(totals_.integer_count, other.integer_count);
  add_wrapping<uint64_t>(totals_.real_count, other.real_count);
  totals_.huge += other.huge;
}

void ExactSum::add_integers(__int128_t total, int64_t count) {
  add_totals({.integers = total, .integer_count = count});
}

void ExactSum::add_reals(double total, int64_t count) {
  constexpr double max_part = 1e300;
  const bool is_huge = !(std::abs(total) < max_part);
  add_totals({.real_count = count, .huge = is_huge ? total : 0});
  if (!is_huge && total != 0) add_part(total, parts_);
}

void ExactSum::add(const Value& number, int64_t times) {
  if (number.kind == Kind::integer) return add_integers(__int128_t{number.word} * times, times);
  add_reals(0, times);
  // Doubling is exact, where multiplying would round.
  for (double term = number.as_real(); times > 0; times /= 2, term *= 2) {
    if (times % 2 != 0) add_reals(term, 0);
  }
}

void ExactSum::add(const ExactSum& other) {
  add_totals(other.totals_);
  for (const double part : other.parts_) add_reals(part, 0);
}

double ExactSum::rounded() const {
  if (totals_.integers == 0) return nearest_to_sum(parts_) + totals_.huge;
  constexpr int piece_bits = 48;
  constexpr __int128_t piece = __int128_t{1} << piece_bits;
  std::vector<double> parts = parts_;
  int exponent = 0;
  for (__int128_t rest = totals_.integers; rest != 0; rest /= piece, exponent += piece_bits) {
    add_part(std::ldexp(static_cast<double>(static_cast<int64_t>(rest % piece)), exponent), parts);
  }
  return nearest_to_sum(parts) + totals_.huge;
}

Value ExactSum::result(AggregateFunction function) const {
  const double count = double(totals_.integer_count) + double(totals_.real_count);
  if (function == AggregateFunction::total) return Value::real(rounded());
  if (count == 0) return {};
  if (function == AggregateFunction::average) return Value::real(rounded() / count);
  if (totals_.real_count != 0) return Value::real(rounded());
  if (totals_.integers < INT64_MIN || totals_.integers > INT64_MAX) {
    fail(ErrorKind::limit, "integer overflow");
  }
  return Value::integer(static_cast<int64_t>(totals_.integers));
}

void ExactSum::encode(std::string& out) const {
  out.assign(reinterpret_cast<const char*>(&totals_), sizeof totals_);
  for (const double& part : parts_) out.append(reinterpret_cast<const char*>(&part), sizeof part);
}

void ExactSum::add_encoded(std::string_view bytes) {
  if (bytes.size() < sizeof(Totals) || bytes.size() % sizeof(double) != 0) {
    fail(ErrorKind::usage, "the value is not a partial sum");
  }
  add_totals(load<Totals>(bytes.data()));
  for (size_t at = sizeof(Totals); at < bytes.size(); at += sizeof(double)) {
    add_reals(load<double>(&bytes[at]), 0);
  }
}

void ExactSum::clear() {
  totals_ = {};
  parts_.clear();
}

}  // namespace pq
