#pragma once

// A command's flags, and how an option table gives them.

#include <fmt/format.h>

#include "trilume/core/options.h"

#include "support/values.h"

namespace trilume::cli {

struct Flag {
  /// The flag's names, such as "-o,--output". A name with no dash is a positional argument.
  std::string names;
  /// What the value looks like, such as "X,Y,Z". It is empty for a switch.
  std::string value;
  std::string help;
  /// It is called with each value, and throws UsageError for a bad one.
  std::function<void(const std::string&)> take;
  bool required = false;
  bool repeats = false;
};

/// Sets a member from its flag's text. Wherever `custom(text, member)` can be called, it is called
/// in place of the rule here.
template <class T, class Custom>
void parse_option(Text text, T& member, const Option& option, const Custom& custom) {
  if constexpr (std::is_invocable_v<const Custom&, Text, T&>) {
    custom(text, member);
  } else if constexpr (detail::is_instance<T, std::optional>) {
    parse_option(text, member.emplace(), option, custom);
  } else if constexpr (std::is_same_v<T, MeshFormat>) {
    member = parse_format(text);
  } else if constexpr (std::is_enum_v<T>) {
    member = static_cast<T>(find_choice(text, choices<T>));
  } else if constexpr (std::is_same_v<T, int>) {
    member = parse_integer(text);
  } else if constexpr (std::is_same_v<T, Index>) {
    member = parse_large_count(text);
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    member = option.value == "BYTES" ? parse_bytes(text) : parse_seed(text);
  } else if constexpr (std::is_same_v<T, double>) {
    member = parse_number(text);
  } else if constexpr (std::is_same_v<T, float>) {
    member = to_float(parse_number(text));
  } else if constexpr (std::is_same_v<T, Vec2i>) {
    member = parse_size(text);
  } else if constexpr (std::is_same_v<T, SizeMembers>) {
    const Vec2i size = parse_size(text);
    member.width = size.x;
    member.height = size.y;
  } else if constexpr (std::is_same_v<T, Vec3d>) {
    member = parse_vector(text);
  } else if constexpr (std::is_same_v<T, Vec3f>) {
    member = option.is_color ? parse_color(text) : to_floats(parse_vector(text));
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    take_path(member)(text);
  } else if constexpr (std::is_same_v<T, std::string>) {
    member = text;
  } else {
    throw std::logic_error(fmt::format("the flag of {} has no parser", option.name));
  }
}

/// The text that takes the place of "{}" in a flag's help.
template <class T>
std::string default_text(const T& member) {
  if constexpr (std::is_enum_v<T>) return std::string(choice_name(member));
  if constexpr (std::is_arithmetic_v<T>) return fmt::to_string(member);
  if constexpr (std::is_same_v<T, Vec3d>)
    return fmt::format("{},{},{}", member.x, member.y, member.z);
  if constexpr (std::is_same_v<T, SizeMembers>)
    return fmt::format("{}x{}", member.width, member.height);
  return {};
}

/// The flags that the command line has given, for the rules that one flag needs or excludes
/// another.
class GivenFlags {
 public:
  /// Adds a flag for each row that has help. The flags write to `options`, and report to this.
  template <HasOptionTable Options, class Custom = std::nullptr_t>
  void add(std::vector<Flag>& flags, Options& options, const Custom& custom = {}) {
    for_each_option(options, OptionUse::flag, [&]<class T>(T& member, const Option& option) {
      if (option.help.empty()) return;
      if constexpr (std::is_same_v<T, std::optional<bool>>) {
        add_switches(flags, member, option);
        return;
      }
      std::function<void(Text)> take;
      bool is_on = false;
      if constexpr (std::is_same_v<T, bool>) {
        is_on = member;
        take = [&member, is_on](Text) { member = !is_on; };
      } else if constexpr (std::is_same_v<T, SizeMembers>) {
        take = [member, option](Text text) mutable { parse_option(text, member, option, nullptr); };
      } else {
        take = [&member, option, custom](Text text) { parse_option(text, member, option, custom); };
      }
      flags.push_back(make_flag(option, is_on, default_text(member), std::move(take)));
    });
  }

  /// Whether the option of this name was given.
  bool has(std::string_view name) const;
  /// The last flag that was given, or empty text for none.
  std::string last() const { return given_.empty() ? "" : given_.back().flag; }
  /// The last flag that was given of those that need the switch `name`.
  std::string last_that_needs(std::string_view name) const;

 private:
  struct Entry {
    Option option;
    std::string flag;
  };

  /// Adds `--name` and `--no-name`, for a switch whose default depends on the input.
  void add_switches(std::vector<Flag>& flags, std::optional<bool>& member, Option option);
  Flag make_flag(const Option& option, bool is_on, Text usual, std::function<void(Text)> take);

  std::vector<Entry> given_;
};

/// Makes each flag call `check` once it has taken its value. An ArgumentError from `check` becomes
/// a usage error that names the flag.
void check_each_flag(std::span<Flag> flags, const std::function<void()>& check);

}  // namespace trilume::cli
