#include "ext/view/syntax.h"

namespace pq::ext {

std::string rewrite(const Expression& expression, const Replacer& replace) {
  if (std::optional<std::string> replacement = replace(expression)) return " " + *replacement + " ";
  if (expression.aliased != nullptr) return "(" + rewrite(*expression.aliased, replace) + ")";
  std::string sql;
  const char* copied = expression.text.data();
  for (const Expression& child : expression.children) {
    sql.append(copied, child.text.data());
    sql += rewrite(child, replace);
    copied = child.text.data() + child.text.size();
  }
  return sql.append(copied, expression.text.data() + expression.text.size());
}

}  // namespace pq::ext
