#include "ext/tables/arguments.h"

#include <algorithm>

#include "reader/base/error.h"
#include "reader/base/text.h"
#include "reader/io/url.h"

namespace pq::ext {
namespace {

std::string unquote(std::string_view text) {
  if (text.empty() || !is_quote(text[0])) return std::string(text);
  std::string_view rest = text;
  std::string value = take_quoted(rest);
  if (!rest.empty()) {
    fail(ErrorKind::usage, "unexpected ", is_url(value) ? "text" : quote(rest), " after ",
         quote(without_secrets(value)), "; separate arguments with commas");
  }
  return value;
}

}  // namespace

std::vector<std::string_view> split_at_commas(std::string_view list) {
  std::vector<std::string_view> texts;
  char open_quote = 0;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at < list.size(); ++at) {
    const char c = list[at];
    if (open_quote != 0) {
      if (c == open_quote) open_quote = 0;
    } else if (is_quote(c)) {
      open_quote = c;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    } else if (c == ',' && depth <= 0) {
      texts.push_back(list.substr(start, at - start));
      start = at + 1;
    }
  }
  texts.push_back(list.substr(start));
  return texts;
}

std::vector<Argument> split_arguments(std::span<const std::string_view> texts) {
  const auto is_name_character = [](char c) {
    return is_digit(c) || ascii_lower(c) != ascii_upper(c) || c == '_' || c == '-' || c == ' ';
  };
  std::vector<Argument> out;
  for (const std::string_view untrimmed : texts) {
    const std::string_view text = trim(untrimmed);
    if (text.empty()) continue;
    const size_t equals = text.find('=');
    const std::string_view name = trim(text.substr(0, equals));
    if (equals == std::string_view::npos || name.empty() ||
        !std::all_of(name.begin(), name.end(), is_name_character)) {
      out.push_back({"", unquote(text)});
    } else {
      out.push_back({equal_ignoring_case(name, "filename") ? "" : std::string(name),
                     unquote(trim(text.substr(equals + 1)))});
    }
  }
  return out;
}

void bad_value(const Argument& option, std::string_view expected) {
  fail(ErrorKind::usage, ascii_lower(option.name), " must be ", expected, ", not ",
       quote(option.value));
}

size_t keyword(const Argument& option, std::initializer_list<std::string_view> keywords) {
  std::string expected;
  size_t index = 0;
  for (const std::string_view word : keywords) {
    if (equal_ignoring_case(trim(option.value), word)) return index;
    expected += concat(index == 0 ? "" : index + 1 == keywords.size() ? " or " : ", ", word);
    ++index;
  }
  bad_value(option, expected);
}

std::optional<bool> parse_switch(std::string_view text) {
  const std::string word = ascii_lower(trim(text));
  if (word == "on" || word == "true" || word == "yes" || word == "1") return true;
  if (word == "off" || word == "false" || word == "no" || word == "0") return false;
  return std::nullopt;
}

bool is_on(const Argument& option) {
  const std::optional<bool> is_set = parse_switch(option.value);
  if (!is_set) bad_value(option, "on or off");
  return *is_set;
}

std::optional<uint64_t> parse_count(std::string_view text) {
  if (text.empty() || !std::all_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  return static_cast<uint64_t>(parse_integer(text).value_or(INT64_MAX));
}

uint64_t whole_number(const Argument& option, uint64_t least) {
  const std::optional<uint64_t> number = parse_count(trim(option.value));
  if (!number || *number < least) bad_value(option, concat("a whole number, ", least, " or more"));
  return *number;
}

std::string take_name(std::string_view& text, std::string_view separators) {
  text = trim(text);
  if (text.starts_with('"')) return take_quoted(text);
  const std::string_view name = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(name.size());
  return std::string(trim(name));
}

std::vector<std::string> name_list(const Argument& option) {
  std::vector<std::string> names;
  for (std::string_view text = option.value;; text.remove_prefix(1)) {
    names.push_back(take_name(text, ","));
    if (names.back().empty() || (!text.empty() && text[0] != ',')) {
      bad_value(option, "a list of names such as 'a,b'");
    }
    if (text.empty()) return names;
  }
}

size_t find_option(const Argument& argument, std::span<const std::string_view> names,
                   std::vector<bool>& is_given) {
  std::string known;
  for (size_t i = 0; i < names.size(); ++i) {
    if (equal_ignoring_case(argument.name, names[i])) {
      if (is_given[i]) fail(ErrorKind::usage, "option ", names[i], " is given twice");
      is_given[i] = true;
      return i;
    }
    add_to_list(known, names[i]);
  }
  fail(ErrorKind::usage, "unknown option ", quote(argument.name), "; the options are ", known);
}

}  // namespace pq::ext
