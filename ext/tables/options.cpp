#include "ext/tables/options.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <initializer_list>
#include <set>

#include "reader/base/error.h"
#include "reader/base/text.h"

namespace pq::ext {
namespace {

constexpr size_t max_threads = 256;

struct Argument {
  std::string name;  // Empty for a path.
  std::string value;
};

bool is_quote(char c) { return c == '\'' || c == '"' || c == '`'; }

// Consumes the quoted string that `text` starts with, in which a doubled quote stands for one.
std::string take_quoted(std::string_view& text) {
  const char mark = text[0];
  std::string out;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == mark) {
      ++at;
      if (at == text.size() || text[at] != mark) {
        text = trim(text.substr(at));
        return out;
      }
    }
    out += text[at];
  }
  fail(ErrorKind::usage, "a quote is not closed in ", quote(text));
}

std::string unquote(std::string_view text) {
  if (text.empty() || !is_quote(text[0])) return std::string(text);
  std::string_view rest = text;
  std::string value = take_quoted(rest);
  if (!rest.empty()) {
    fail(ErrorKind::usage, "unexpected ", quote(rest), " after ", quote(value),
         "; separate arguments with commas");
  }
  return value;
}

std::vector<Argument> split_arguments(std::span<const std::string_view> arguments) {
  const auto is_name_character = [](char c) {
    return is_digit(c) || ascii_lower(c) != ascii_upper(c) || c == '_' || c == '-' || c == ' ';
  };
  std::vector<Argument> out;
  for (const std::string_view untrimmed : arguments) {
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

[[noreturn]] void bad_value(const Argument& option, std::string_view expected) {
  fail(ErrorKind::usage, ascii_lower(option.name), " must be ", expected, ", not ",
       quote(option.value));
}

// The index of the option's value among `keywords`.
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

bool is_on(const Argument& option) {
  const std::string word = ascii_lower(trim(option.value));
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  return keyword(option, {"on", "off"}) == 0;
}

// Digits only. A number too large for 64 bits is as good as the largest.
std::optional<uint64_t> parse_count(std::string_view text) {
  if (text.empty() || !std::all_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  return static_cast<uint64_t>(parse_integer(text).value_or(INT64_MAX));
}

Range parse_interval(std::string_view text) {
  const size_t colon = text.find(':');
  const std::string_view first = trim(text.substr(0, colon));
  const bool is_single = colon == std::string_view::npos;
  const std::optional<uint64_t> begin = first.empty() && !is_single ? 0 : parse_count(first);
  std::optional<uint64_t> end = begin.value_or(0) + 1;
  if (!is_single) {
    const std::string_view second = trim(text.substr(colon + 1));
    end = second.empty() ? UINT64_MAX : parse_count(second);
  }
  if (!begin || !end || *begin >= *end) {
    fail(ErrorKind::usage, "row_groups: ", quote(text),
         " is not an interval such as 0:4 or 8:, which counts from 0 and ends after it starts");
  }
  return {*begin, *end};
}

Ranges parse_row_groups(std::string_view text) {
  std::vector<Range> ranges;
  while (true) {
    const size_t comma = text.find(',');
    ranges.push_back(parse_interval(trim(text.substr(0, comma))));
    if (comma == std::string_view::npos) return Ranges::merged(std::move(ranges));
    text.remove_prefix(comma + 1);
  }
}

// A name that has a comma, or space at an end, goes in double quotes.
std::vector<std::string> parse_columns(const Argument& option) {
  std::vector<std::string> names;
  std::string_view text = trim(option.value);
  while (true) {
    if (text.starts_with('"')) {
      names.push_back(take_quoted(text));
    } else {
      const size_t length = std::min(text.find(','), text.size());
      names.emplace_back(trim(text.substr(0, length)));
      text.remove_prefix(length);
    }
    if (names.back().empty() || (!text.empty() && text[0] != ',')) {
      bad_value(option, "a list of names such as 'a,b'");
    }
    if (text.empty()) return names;
    text = trim(text.substr(1));
  }
}

size_t parse_memory(const Argument& option) {
  const std::string_view text = trim(option.value);
  double number = -1;
  const char* end =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed).ptr;
  const std::string unit = ascii_lower(trim(text.substr(static_cast<size_t>(end - text.data()))));
  double scale = unit.empty() || unit == "b" ? 1 : 0;
  double power = 1;
  for (const char* prefix : {"k", "m", "g", "t"}) {
    power *= 1024;
    if (unit == prefix || unit == concat(prefix, "b") || unit == concat(prefix, "ib"))
      scale = power;
  }
  if (scale == 0 || !std::isfinite(number) || number < 0)
    bad_value(option, "a size such as '512MB'");
  return static_cast<size_t>(std::min(number * scale, static_cast<double>(SIZE_MAX / 4)));
}

struct Option {
  std::string_view name;
  void (*apply)(const Argument&, TableOptions&);
};

constexpr std::array<Option, 10> known_options = {{
    {"row_groups",
     [](const Argument& a, TableOptions& o) { o.row_groups = parse_row_groups(a.value); }},
    {"columns", [](const Argument& a, TableOptions& o) { o.columns = parse_columns(a); }},
    {"timestamps",
     [](const Argument& a, TableOptions& o) {
       const size_t choice = keyword(a, {"text", "s", "ms", "us", "ns"});
       if (choice != 0) o.mapping.timestamp_unit = static_cast<TimeUnit>(choice - 1);
     }},
    {"decimals",
     [](const Argument& a, TableOptions& o) {
       o.mapping.decimals_as_text = keyword(a, {"real", "text"}) == 1;
     }},
    {"binary",
     [](const Argument& a, TableOptions& o) {
       o.mapping.binary_as_text = keyword(a, {"blob", "text"}) == 1;
     }},
    {"structs",
     [](const Argument& a, TableOptions& o) {
       o.structs_as_columns = keyword(a, {"json", "columns"}) == 1;
     }},
    {"hive", [](const Argument& a, TableOptions& o) { o.hive = is_on(a); }},
    {"statistics", [](const Argument& a, TableOptions& o) { o.use_statistics = is_on(a); }},
    {"threads",
     [](const Argument& a, TableOptions& o) {
       const uint64_t count = parse_count(trim(a.value)).value_or(0);
       if (count == 0) bad_value(a, "a whole number, 1 or more");
       o.threads = std::min<uint64_t>(count, max_threads);
     }},
    {"memory", [](const Argument& a, TableOptions& o) { o.memory = parse_memory(a); }},
}};

const Option& find_option(const std::string& name) {
  std::string names = "filename";
  for (const Option& option : known_options) {
    if (equal_ignoring_case(name, option.name)) return option;
    names += concat(", ", option.name);
  }
  fail(ErrorKind::usage, "unknown option ", quote(name), "; the options are ", names);
}

}  // namespace

TableOptions parse_table_options(std::span<const std::string_view> arguments) {
  TableOptions options;
  std::set<std::string_view> given;
  for (const Argument& argument : split_arguments(arguments)) {
    if (argument.name.empty()) {
      options.paths.push_back(argument.value);
      continue;
    }
    const Option& option = find_option(argument.name);
    if (!given.insert(option.name).second)
      fail(ErrorKind::usage, "option ", option.name, " is given twice");
    option.apply(argument, options);
  }
  if (options.paths.empty()) {
    fail(ErrorKind::usage, "a path is needed, as in USING parquet('trips.parquet')");
  }
  return options;
}

std::string parse_single_path(std::span<const std::string_view> arguments) {
  const std::vector<Argument> parsed = split_arguments(arguments);
  for (const Argument& argument : parsed) {
    if (!argument.name.empty()) {
      fail(ErrorKind::usage, "unknown option ", quote(argument.name), "; the only one is filename");
    }
  }
  if (parsed.size() != 1)
    fail(ErrorKind::usage, "one path is needed, as in USING hfile('x.hfile')");
  return parsed[0].value;
}

}  // namespace pq::ext
