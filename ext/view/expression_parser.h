#pragma once

#include <initializer_list>

#include "ext/host/tokens.h"
#include "ext/view/syntax.h"

namespace pq::ext {

/// Reads tokens one after another, and expressions from them. It throws `Declined` where it meets
/// what it does not expect.
class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view sql) : tokens_(tokenize(sql)) {}

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  bool is_at_any(std::initializer_list<std::string_view> words) const;
  /// Whether the token there can be a name that needs no AS before it.
  bool is_name(size_t ahead = 0) const;

  bool accept(std::string_view word);
  void expect(std::string_view word);
  void expect_end();
  std::string take_name();

  Expression take_expression() { return take_operators(0); }
  OrderTerm take_order_term();
  /// The definitions that follow the word WINDOW.
  Expression take_windows();

 private:
  [[noreturn]] void give_up() const;
  /// Gives the expression its text, which runs from the token `first` to the last one taken.
  Expression finish(Expression expression, size_t first) const;

  Expression take_operators(int least_precedence);
  void take_test(Expression& test);
  Expression take_operand();
  Expression take_parenthesised();
  Expression take_name_or_call();
  void take_call(Expression& call);
  void take_window(Expression& owner);
  Expression take_case();
  Expression take_cast();
  void take_list(Expression& owner);
  bool is_at_subquery() const;
  void skip_to_closing_parenthesis();

  std::vector<Token> tokens_;
  size_t next_ = 0;
  size_t depth_ = 0;
};

}  // namespace pq::ext
