#include "ext/view/translator.h"

#include <algorithm>

#include "ext/host/tokens.h"
#include "reader/base/text.h"

namespace pq::ext {
namespace {

using Class = Operand::Class;
using Form = Expression::Form;

Operand without_affinity(Operand value) {
  value.affinity = Affinity::none;
  return value;
}

// The affinity that SQLite applies to both sides of a comparison.
Affinity comparison_affinity(Affinity a, Affinity b) {
  if (is_numeric(a) || is_numeric(b)) return Affinity::numeric;
  return a == Affinity::none ? b : b == Affinity::none ? a : Affinity::blob;
}

const Expression& without_collation(const Expression& expression) {
  const Expression* bare = &expression;
  while (bare->aliased != nullptr || bare->form == Form::collate) {
    bare = bare->aliased != nullptr ? bare->aliased : &bare->children[0];
  }
  return *bare;
}

bool has_collate(const Expression& expression) {
  return expression.form == Form::collate || std::ranges::any_of(expression.children, has_collate);
}

}  // namespace

std::optional<Operand> Translator::translate(const Expression& expression) {
  if (const auto found = known_.find(&expression); found != known_.end()) return found->second;
  if (expression.has_aggregate || expression.has_subquery || !expression.is_deterministic) {
    return std::nullopt;
  }
  try {
    return known_[&expression] = translate_anew(expression);
  } catch (const Refusal&) {
    return known_[&expression] = std::nullopt;
  }
}

std::optional<NodeId> Translator::translate_condition(const Expression& expression) {
  const std::optional<Operand> value = translate(expression);
  if (!value || value->may_be_words) return std::nullopt;
  return as_condition(*value).id;
}

Operand Translator::operand(const Expression& expression) {
  std::optional<Operand> value = translate(expression);
  require(value.has_value());
  return std::move(*value);
}

Translator::Operands Translator::operands(const Expression& parent) {
  Operands values;
  for (const Expression& child : parent.children) values.push_back(operand(child));
  return values;
}

Operand Translator::translate_anew(const Expression& expression) {
  if (expression.input) return column(*expression.input);
  if (expression.aliased != nullptr) return operand(*expression.aliased);
  if (expression.is_constant) return constant_expression(expression);
  if (expression.form == Form::call) return call(expression);
  if (expression.form == Form::cast) return cast(expression);
  if (expression.form == Form::choice) return choice(expression);
  require(expression.form == Form::operation);
  return expression.is_negated ? negation(operation(expression)) : operation(expression);
}

// An ordinary table's column may hold anything, whatever its type.
Operand Translator::column(size_t input) {
  const Input& source = scope_.inputs()[input];
  const Affinity affinity = source.affinity;
  Class value_class = Class::unknown;
  if (source.parquet_type && is_numeric(affinity)) value_class = Class::number;
  if (source.parquet_type && affinity == Affinity::text) value_class = Class::text;
  return {.id = program_.input(input),
          .value_class = value_class,
          .affinity = affinity,
          .collation = source.collation,
          .may_be_integer = affinity != Affinity::text && affinity != Affinity::real,
          .may_be_real = affinity == Affinity::real,
          .may_be_words = affinity == Affinity::text || source.parquet_type == SqlType::blob};
}

Operand Translator::constant(const Value& value) {
  const bool is_digits = value.kind == Kind::text && parse_integer(value.bytes).has_value();
  return {.id = program_.constant(value),
          .value_class = value.kind == Kind::text   ? Class::text
                         : value.kind == Kind::blob ? Class::unknown
                                                    : Class::number,
          .may_be_integer = value.kind == Kind::integer || is_digits,
          .may_be_real = value.kind == Kind::real,
          .may_be_words = has_bytes(value.kind) && !is_digits};
}

Operand Translator::constant_expression(const Expression& expression) {
  require(expression.form != Form::row && !has_collate(expression));
  const std::string_view text = expression.text;
  if (expression.form == Form::literal) {
    if (const auto integer = parse_integer(text)) return constant(Value::integer(*integer));
    if (text[0] == '\'') return constant(Value::text(Token{Token::Type::string, text}.unquoted()));
  }
  const std::optional<OwnedValue> plain = rules_.evaluate_plain(text);
  if (!plain) throw Refusal();
  Operand value = constant(plain->view());
  if (expression.form == Form::cast) {
    require(!trim(expression.word).empty());
    value.affinity = affinity_of(expression.word);
  }
  return value;
}

Operand Translator::condition(Op op, std::vector<NodeId> arguments,
                              const std::vector<Value>& constants) {
  return {.id = program_.add(op, std::move(arguments), constants),
          .value_class = Class::condition,
          .may_be_integer = true};
}

Operand Translator::as_condition(const Operand& value) {
  if (value.value_class == Class::condition) return value;
  require(!value.may_be_words);
  const NodeId number = value.is_number() ? value.id : program_.add(Op::to_real, {value.id});
  return condition(Op::not_equal, {number, program_.integer(0)});
}

// A balanced tree, so that a long list does not make a deep one.
Operand Translator::combine(Op op, std::span<const Operand> conditions) {
  if (conditions.size() == 1) return as_condition(conditions[0]);
  const size_t half = conditions.size() / 2;
  return condition(
      op, {combine(op, conditions.first(half)).id, combine(op, conditions.subspan(half)).id});
}

Operand Translator::is_null(const Operand& value) {
  return condition(Op::is, {value.id, program_.constant({})});
}

Operand Translator::arithmetic(Op op, const Operand& a, const Operand& b) {
  require(!a.may_be_words && !b.may_be_words);
  const bool is_bitwise = op == Op::bit_and || op == Op::bit_or;
  return {.id = program_.add(op, {a.id, b.id}),
          .value_class = Class::number,
          .may_be_integer = is_bitwise || (a.may_be_integer && b.may_be_integer),
          .may_be_real = !is_bitwise && (a.may_be_real || b.may_be_real)};
}

Operand Translator::operation(const Expression& expression) {
  constexpr std::pair<std::string_view, Op> arithmetic_operators[] = {
      {"+", Op::add},       {"-", Op::subtract}, {"*", Op::multiply}, {"/", Op::divide},
      {"%", Op::remainder}, {"&", Op::bit_and},  {"|", Op::bit_or}};
  const std::string& word = expression.word;
  const Operands values = operands(expression);
  if (word == "+" && values.size() == 1) return without_affinity(values[0]);
  for (const auto& [symbol, op] : arithmetic_operators) {
    if (word != symbol) continue;
    return arithmetic(op, values.size() == 1 ? constant(Value::integer(0)) : values[0],
                      values.back());
  }
  if (word == "and") return combine(Op::logical_and, values);
  if (word == "or") return combine(Op::logical_or, values);
  if (word == "not") return negation(as_condition(values[0]));
  if (word == "||") return text_function(word, values);
  if (word == "like" || word == "glob") return pattern_match(word, values);
  return word == "in" ? membership(values) : test(expression);
}

Operand Translator::test(const Expression& expression) {
  const std::string& word = expression.word;
  const Operands values = operands(expression);
  if (word == "isnull") return is_null(values[0]);
  if (word == "between") {
    return condition(Op::logical_and, {comparison(">=", values[0], values[1]).id,
                                       comparison("<=", values[0], values[2]).id});
  }
  require(values.size() == 2);
  const Expression& right = without_collation(expression.children[1]);
  if (word == "is" && right.form == Form::name && right.is_constant) {
    // IS TRUE and IS FALSE test truth, not equality with 1 and 0.
    return condition(Op::is, {as_condition(values[0]).id, values[1].id});
  }
  return comparison(word, values[0], values[1]);
}

Operand Translator::with_affinity(const Operand& value, Affinity affinity) {
  const bool is_numeric_wanted = is_numeric(affinity);
  if (is_numeric_wanted ? value.is_number()
                        : affinity != Affinity::text || value.value_class == Class::text) {
    return value;
  }
  if (!program_.is_constant(value.id)) {
    require(is_numeric_wanted || !value.may_be_real);
    return {program_.add(is_numeric_wanted ? Op::numeric_affinity : Op::text_affinity, {value.id})};
  }
  const Value given = program_.value_of(value.id);
  if (given.is_null() || given.kind == Kind::blob) return value;
  // Comparing with the cast applies its affinity, so they are equal if the text is a number.
  constexpr std::string_view as_number =
      "CASE WHEN CAST(?1 AS NUMERIC) = ?1 THEN CAST(?1 AS NUMERIC) ELSE ?1 END";
  return constant(
      rules_.evaluate(is_numeric_wanted ? as_number : "CAST(?1 AS TEXT)", given).view());
}

Operand Translator::comparison(std::string_view word, const Operand& a, const Operand& b) {
  const Operand& collating = a.collation.empty() ? b : a;
  require(collating.compares_as_bytes());
  const Affinity affinity = comparison_affinity(a.affinity, b.affinity);
  NodeId left = with_affinity(a, affinity).id;
  NodeId right = with_affinity(b, affinity).id;
  if (word.starts_with('>')) std::swap(left, right);
  if (word == "<" || word == ">") return condition(Op::less, {left, right});
  if (word == "<=" || word == ">=") return condition(Op::less_equal, {left, right});
  require(word == "=" || word == "!=" || word == "is");
  return condition(word == "=" ? Op::equal : word == "is" ? Op::is : Op::not_equal, {left, right});
}

// The list's items take the affinity and the collation of the left side, which comes first.
Operand Translator::membership(const Operands& list) {
  const Operand& subject = list[0];
  require(subject.compares_as_bytes());
  if (list.size() == 1) return as_condition(constant(Value::integer(0)));
  const NodeId value = with_affinity(subject, subject.affinity).id;
  std::vector<Value> members;
  Operands tests;
  for (const Operand& item : std::span(list).subspan(1)) {
    require(item.compares_as_bytes());
    const NodeId id = with_affinity(item, subject.affinity).id;
    if (!program_.is_constant(id) || program_.value_of(id).is_null()) {
      tests.push_back(condition(Op::equal, {value, id}));
      continue;
    }
    // Some versions of SQLite round such an item to a real first.
    constexpr int64_t exact_in_real = int64_t{1} << 53;
    const Value member = members.emplace_back(program_.value_of(id));
    require(subject.affinity != Affinity::real || member.kind != Kind::integer ||
            (member.word <= exact_in_real && member.word >= -exact_in_real));
  }
  std::ranges::sort(members, [](const Value& a, const Value& b) { return compare(a, b) < 0; });
  const auto repeats = std::ranges::unique(
      members, [](const Value& a, const Value& b) { return compare(a, b) == 0; });
  members.erase(repeats.begin(), repeats.end());
  if (!members.empty()) tests.push_back(condition(Op::member, {value}, members));
  return combine(Op::logical_or, tests);
}

Operand Translator::cast(const Expression& expression) {
  const Operand value = operand(expression.children[0]);
  const Affinity affinity = affinity_of(expression.word);
  const bool is_text = affinity == Affinity::text;
  const bool is_real = affinity == Affinity::real;
  require(value.compares_as_bytes());
  require(affinity == Affinity::integer || (is_real && !value.may_be_words) ||
          (is_text && !value.may_be_real));
  return {.id = program_.add(is_text   ? Op::to_text
                             : is_real ? Op::to_real
                                       : Op::to_integer,
                             {value.id}),
          .value_class = is_text ? Class::text : Class::number,
          .affinity = affinity,
          .collation = value.collation,
          .may_be_integer = !is_real && (!is_text || value.may_be_integer),
          .may_be_real = is_real,
          .may_be_words = is_text && value.may_be_words};
}

Operand Translator::choice(const Expression& expression) {
  const Operands values = operands(expression);
  Operands branches(values.begin() + (expression.has_base ? 1 : 0), values.end());
  if (branches.size() % 2 == 0) branches.push_back(constant({}));
  for (size_t i = 0; expression.has_base && i + 1 < branches.size(); i += 2) {
    branches[i] = comparison("=", values[0], branches[i]);
  }
  return choose(branches);
}

Operand Translator::choose(const Operands& conditions_and_values) {
  Operand result;
  bool are_numbers = true;
  bool are_texts = true;
  std::vector<NodeId> arguments;
  for (const Operand& value : conditions_and_values) {
    if (arguments.size() % 2 == 0 && &value != &conditions_and_values.back()) {
      arguments.push_back(as_condition(value).id);
      continue;
    }
    arguments.push_back(value.id);
    are_numbers &= value.is_number();
    are_texts &= value.value_class == Class::text;
    result.may_be_integer |= value.may_be_integer;
    result.may_be_real |= value.may_be_real;
    result.may_be_words |= value.may_be_words;
  }
  result.id = program_.add(Op::choose, std::move(arguments));
  result.value_class = are_numbers ? Class::number : are_texts ? Class::text : Class::unknown;
  return result;
}

}  // namespace pq::ext
