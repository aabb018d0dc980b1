#pragma once

// Each options struct has one table, which gives every option its name, range and help. Scene
// files, the command's flags, manifests, Python's keywords and the range checks all walk that
// table, so none of them lists the options again. "trilume/render/options.h" is an example.

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "trilume/core/context.h"
#include "trilume/core/error.h"
#include "trilume/core/vec.h"

namespace trilume {

/// The numbers that an option may take, with both ends included. NaN is in no range.
struct Range {
  double least;
  double most;
  /// Completes "NAME must be ...". Without it, a message gives the two ends.
  std::string_view wanted;
  /// The unit, such as "mm", which the header of a file of such numbers must not contradict.
  std::string_view unit;

  constexpr bool contains(double number) const { return number >= least && number <= most; }
};

namespace range {

constexpr double largest = std::numeric_limits<double>::max();
constexpr double above_zero = std::numeric_limits<double>::denorm_min();

constexpr Range finite{-largest, largest, "finite"};
constexpr Range not_negative{0, largest, "0 or more"};
constexpr Range positive{above_zero, largest, "positive"};
constexpr Range fraction{0, 1};

}  // namespace range

/// The places where an option can be written, as bits.
struct OptionUse {
  enum : std::uint8_t { scene_file = 1, flag = 2, keyword = 4, manifest = 8, all = 15 };
};

/// One row of a table.
struct Option {
  /// The key in scene files and manifests, and the keyword in Python.
  std::string_view name;
  /// The range of the value, or of each of its numbers.
  std::optional<Range> range;
  /// A second range, checked after the first, for what the arithmetic can hold.
  std::optional<Range> limits;
  /// For a function that is given as a table of points, the range of its argument.
  std::optional<Range> axis;
  /// What a message about the range calls the option, if not by its name.
  std::string_view noun;

  /// The flag, unless it is `--name`, or `--no-name` for a switch that is on by default.
  std::string_view flag;
  /// What the flag's value looks like in `--help`, such as "X,Y,Z".
  std::string_view value;
  /// The flag's help, where "{}" stands for the default. An option without help has no flag.
  std::string_view help;

  int uses = OptionUse::all;
  /// Whether three numbers are a colour, which may also be written as text.
  bool is_color = false;
  /// Whether a scene file must give it.
  bool is_required = false;
  /// The switch without which the option has no effect.
  std::string_view needs;
  /// Whether a manifest holds it even at its released value. A new option leaves this off.
  bool is_always_stored = false;
  /// The value, as JSON text, that a manifest means by leaving the option out. A row needs it only
  /// once its default gives other results than the earlier releases did.
  std::string_view released;
};

/// A struct's table is the function `void option_rows(Struct& o, auto& row)`, in the struct's
/// namespace, which calls `row(o.member, Option{...})` for each option. It may take in a member's
/// rows by calling that member's table. If Python has a class for the struct, an overload of
/// `python_class` beside the table names it.
template <class T>
concept HasOptionTable = requires(T& options, int& row) { option_rows(options, row); };

/// Calls `visit(member, option)` for each row that has the given use. A visitor must not change the
/// members of const options.
template <HasOptionTable Options, class Visit>
void for_each_option(const Options& options, int use, Visit&& visit) {
  auto row = [&](auto&& member, const Option& option) {
    if ((option.uses & use) != 0) visit(member, option);
  };
  option_rows(const_cast<Options&>(options), row);
}

/// A width and a height that one row sets together, as `--size 640x480` does.
struct SizeMembers {
  int& width;
  int& height;
};

/// The words for an enumeration's values, in their order.
using Choices = std::initializer_list<std::string_view>;

/// A module specialises it for each enumeration that is an option.
template <class Enum>
inline const Choices choices = Enum::has_no_choices;

template <class Enum>
std::string_view choice_name(Enum value) {
  return choices<Enum>.begin()[static_cast<int>(value)];
}

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

std::string number_fault(double number, const Option& option);
std::string choice_fault(int number, Choices names, const Option& option);

}  // namespace detail

/// Says why a value is outside its option's range, as "NAME must be ..., not ...". The text is
/// empty for a value within it, and for a type that holds no plain numbers.
template <class T>
std::string range_fault(const T& value, const Option& option) {
  std::string fault;
  const auto check = [&](const auto&... parts) {
    static_cast<void>(((fault = range_fault(parts, option)).empty() && ...));
  };
  if constexpr (std::is_enum_v<T>) {
    fault = detail::choice_fault(static_cast<int>(value), choices<T>, option);
  } else if constexpr (std::is_arithmetic_v<T>) {
    fault = detail::number_fault(static_cast<double>(value), option);
  } else if constexpr (detail::is_instance<T, Vec2>) {
    check(value.x, value.y);
  } else if constexpr (detail::is_instance<T, Vec3>) {
    check(value.x, value.y, value.z);
  } else if constexpr (std::is_same_v<T, SizeMembers>) {
    check(value.width, value.height);
  } else if constexpr (detail::is_instance<T, std::optional>) {
    if (value) check(*value);
  } else if constexpr (detail::is_instance<T, std::vector>) {
    for (auto item = value.begin(); item != value.end() && fault.empty(); ++item) check(*item);
  }
  return fault;
}

/// The fault of the first row that is outside its range, or empty text. A row that is itself a
/// struct with a table is not entered.
template <HasOptionTable Options>
std::string range_fault(const Options& options) {
  std::string fault;
  for_each_option(options, OptionUse::all, [&](const auto& member, const Option& option) {
    if (fault.empty()) fault = range_fault(member, option);
  });
  return fault;
}

/// Throws ArgumentError, as "FUNCTION: NAME must be ...", for an option outside its range.
template <HasOptionTable Options>
void require_in_range(const Options& options, std::string_view function) {
  const std::string fault = range_fault(options);
  if (!fault.empty()) throw ArgumentError(std::string(function) + ": " + fault);
}

void option_rows(ContextOptions& o, auto& row) {
  row(o.threads, {.name = "threads", .range = range::not_negative});
  row(o.memory_limit, {.name = "memory_limit"});
  // Only C++ can set o.device, o.stream, o.on_warning and o.on_progress, so they have no rows.
}

}  // namespace trilume
