#pragma once

// Reads a scene file's tables into structs, by their option tables. All of it throws ParseError.
//
// `custom` reads the types that are particular to a module: wherever `custom(value, member)` can be
// called, it is called in place of the rule here. It may take the row's `Option` as a third
// argument.

#include "trilume/core/options.h"

#include "io/toml/toml_value.h"

namespace trilume {

/// Refuses a key that is neither a row of the table nor one of `other_keys`, which the caller
/// reads.
template <HasOptionTable Options, class Custom = std::nullptr_t>
void read_options(const TomlValue& table, Options& options, const Custom& custom = {},
                  TomlValue::Names other_keys = {});

template <class T, class Custom>
void read_option(const TomlValue& value, T& member, const Option& option, const Custom& custom) {
  if constexpr (std::is_invocable_v<const Custom&, const TomlValue&, T&>) {
    custom(value, member);
  } else if constexpr (std::is_invocable_v<const Custom&, const TomlValue&, T&, const Option&>) {
    custom(value, member, option);
  } else if constexpr (HasOptionTable<T>) {
    read_options(value, member, custom);
  } else if constexpr (detail::is_instance<T, std::optional>) {
    read_option(value, member.emplace(), option, custom);
  } else if constexpr (detail::is_instance<T, std::vector>) {
    member.clear();
    for (const TomlValue& item : value.items())
      read_option(item, member.emplace_back(), option, custom);
  } else if constexpr (std::is_enum_v<T>) {
    member = static_cast<T>(value.choice(choices<T>));
  } else if constexpr (std::is_same_v<T, bool>) {
    member = value.flag();
  } else if constexpr (std::is_integral_v<T>) {
    // A row with a range refuses a negative number itself, and names the true least value.
    const bool may_be_negative = std::is_signed_v<T> && option.range;
    const Index most = sizeof(T) < sizeof(Index) ? std::numeric_limits<T>::max() : INT64_MAX;
    member = static_cast<T>(value.whole(may_be_negative ? -most : 0, most));
  } else if constexpr (std::is_floating_point_v<T>) {
    member = static_cast<T>(value.number());
  } else if constexpr (std::is_same_v<T, Vec3d>) {
    member = value.vector();
  } else if constexpr (std::is_same_v<T, Vec3f>) {
    member = option.is_color ? value.color() : cast<float>(value.vector());
  } else if constexpr (std::is_same_v<T, SizeMembers>) {
    if (!value.is_list() || value.items().size() != 2)
      value.refuse_as_not("a width and a height, as in [1920, 1080]");
    member.width = static_cast<int>(value.items()[0].whole(1, INT32_MAX));
    member.height = static_cast<int>(value.items()[1].whole(1, INT32_MAX));
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    member = value.path();
  } else if constexpr (std::is_same_v<T, std::string>) {
    member = value.text();
  } else {
    value.refuse(value.key() + " cannot be set in a scene file");
  }
}

/// The keys that a scene file may give to these options.
template <HasOptionTable Options>
TomlValue::Names keys_of(const Options& options, TomlValue::Names keys = {}) {
  for_each_option(options, OptionUse::scene_file,
                  [&](const auto&, const Option& option) { keys.push_back(option.name); });
  return keys;
}

/// Reads the rows that the table gives, and checks their ranges, but leaves other keys alone.
template <HasOptionTable Options, class Custom = std::nullptr_t>
void read_rows(const TomlValue& table, Options& options, const Custom& custom = {}) {
  for_each_option(options, OptionUse::scene_file, [&](auto& member, const Option& option) {
    const TomlValue* value = option.is_required ? &table.at(option.name) : table.find(option.name);
    if (value == nullptr) return;
    read_option(*value, member, option, custom);
    if (const std::string fault = range_fault(member, option); !fault.empty()) value->refuse(fault);
  });
}

template <HasOptionTable Options, class Custom>
void read_options(const TomlValue& table, Options& options, const Custom& custom,
                  TomlValue::Names other_keys) {
  table.allow(keys_of(options, std::move(other_keys)));
  read_rows(table, options, custom);
}

}  // namespace trilume
