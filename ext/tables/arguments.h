#pragma once

// The syntax of arguments, `'a path'` and `name=value`, for every table and function that has any.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pq::ext {

struct Argument {
  std::string name;   ///< Empty for a path.
  std::string value;  ///< Without its quotes.
};

/// Each text is one argument; blank ones are dropped. `filename=x` is a path.
std::vector<Argument> split_arguments(std::span<const std::string_view> texts);

/// Cuts `a=1, b='x,y'` into its arguments, as SQLite cuts those of CREATE VIRTUAL TABLE.
std::vector<std::string_view> split_at_commas(std::string_view list);

/// Throws "`name` must be `expected`, not `value`".
[[noreturn]] void bad_value(const Argument& option, std::string_view expected);

// These read an option's value, and throw if it is of another sort.

/// The index of the value among `keywords`.
size_t keyword(const Argument& option, std::initializer_list<std::string_view> keywords);
bool is_on(const Argument& option);
uint64_t whole_number(const Argument& option, uint64_t least);
/// From `a,b`. A name that has a comma, or space at an end, goes in double quotes.
std::vector<std::string> name_list(const Argument& option);

/// Consumes one name, quoted or running to any of `separators`, and the space round it.
std::string take_name(std::string_view& text, std::string_view separators);

/// `on` or `off`, or the same as `true`, `yes` or `1` and their opposites.
std::optional<bool> parse_switch(std::string_view text);

/// Digits only. A number too large for 64 bits is as good as the largest.
std::optional<uint64_t> parse_count(std::string_view text);

/// An option's name, and how its value changes some settings.
template <class Settings>
struct Option {
  std::string_view name;
  void (*apply)(const Argument&, Settings&);
};

/// The index in `names` of the option that `argument` sets. Throws if there is none, or if it is
/// marked in `is_given` already, and marks it.
size_t find_option(const Argument& argument, std::span<const std::string_view> names,
                   std::vector<bool>& is_given);

/// Applies the arguments that are options to `settings`, and returns the paths.
template <class Settings>
std::vector<std::string> apply_options(std::span<const Argument> arguments,
                                       std::span<const Option<Settings>> known,
                                       Settings& settings) {
  std::vector<std::string_view> names;
  for (const Option<Settings>& option : known) names.push_back(option.name);
  std::vector<bool> is_given(known.size());
  std::vector<std::string> paths;
  for (const Argument& argument : arguments) {
    if (argument.name.empty()) {
      paths.push_back(argument.value);
    } else {
      known[find_option(argument, names, is_given)].apply(argument, settings);
    }
  }
  return paths;
}

}  // namespace pq::ext
