#pragma once

#include <optional>
#include <unordered_map>

#include "ext/view/scope.h"
#include "reader/compute/program.h"

namespace pq::ext {

/// An expression that the reader can compute, and what SQLite's rules need to know of it.
struct Operand {
  /// What its values are, NULL aside.
  enum class Class : uint8_t { condition, number, text, unknown };

  NodeId id = 0;
  Class value_class = Class::unknown;
  Affinity affinity = Affinity::none;
  /// Of a column, also under CAST or a plus sign. Empty for any other expression.
  std::string collation = {};

  // These are guesses. They keep the reader from starting on what it would have to decline.
  bool may_be_integer = false;
  bool may_be_real = false;
  bool may_be_words = false;  ///< Text other than the digits of an integer.

  bool compares_as_bytes() const { return collation.empty() || collation == "binary"; }
  bool is_number() const { return value_class <= Class::number; }
};

/// Turns SQL expressions into a program's nodes, with SQLite's rules of affinity made explicit.
/// All that it is given must outlive it.
class Translator {
 public:
  Translator(const Scope& scope, HostRules& rules, Program& program)
      : scope_(scope), rules_(rules), program_(program) {}

  /// Empty for an expression that the reader cannot be sure to compute as SQLite does.
  std::optional<Operand> translate(const Expression& expression);
  std::optional<NodeId> translate_condition(const Expression& expression);

  /// For a call of a date function that the reader cannot compute: a time that gives the same
  /// result as its argument `index` does, and has fewer distinct values.
  std::optional<Operand> coarser_time(const Expression& call, size_t index);

 private:
  /// Thrown within, for what cannot be translated.
  struct Refusal {};
  using Operands = std::vector<Operand>;

  static void require(bool condition) {
    if (!condition) throw Refusal();
  }

  // translator.cpp: operators.
  Operand operand(const Expression& expression);
  Operand translate_anew(const Expression& expression);
  Operands operands(const Expression& parent);
  Operand column(size_t input);
  Operand constant(const Value& value);
  Operand constant_expression(const Expression& expression);
  Operand operation(const Expression& expression);
  Operand test(const Expression& expression);
  Operand arithmetic(Op op, const Operand& a, const Operand& b);
  Operand comparison(std::string_view word, const Operand& a, const Operand& b);
  Operand membership(const Operands& list);
  Operand cast(const Expression& expression);
  Operand choice(const Expression& expression);
  Operand choose(const Operands& conditions_and_values);
  Operand with_affinity(const Operand& value, Affinity affinity);
  Operand as_condition(const Operand& value);
  Operand condition(Op op, std::vector<NodeId> arguments, const std::vector<Value>& constants = {});
  Operand combine(Op op, std::span<const Operand> conditions);
  Operand is_null(const Operand& value);
  Operand negation(const Operand& value) { return condition(Op::logical_not, {value.id}); }

  // translate_calls.cpp: functions.
  Operand call(const Expression& expression);
  Operand null_function(const std::string& name, const Operands& arguments);
  Operand text_function(const std::string& name, const Operands& arguments);
  Operand pattern_match(const std::string& name, const Operands& arguments);
  Operand time_function(const std::string& name, std::span<const Operand> arguments);
  NodeId since_1970(Op op, std::span<const Operand> time, bool must_stay_in_day);
  Operand formatted(NodeId seconds, std::string_view format);
  std::string_view constant_text(const Operand& value) const;

  const Scope& scope_;
  HostRules& rules_;
  Program& program_;
  std::unordered_map<const Expression*, std::optional<Operand>> known_;
};

}  // namespace pq::ext
