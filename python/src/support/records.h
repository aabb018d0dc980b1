#pragma once

// Carries structs between Python and the library by name, through their option tables.
//
// `custom` handles the types that are particular to a module. Wherever `custom(value, argument,
// member)` can be called it reads that member, and wherever `custom(member)` can be called it makes
// the member's Python value. A dataclass's field may be None only if its member is optional, unless
// `custom` declares `none_is_default`: None then leaves a member as it is, as it does for a
// keyword.

#include "trilume/core/color.h"
#include "trilume/core/options.h"

#include "support/options.h"
#include "support/package_class.h"

namespace trilume::python {

/// Values by their names. The stub shows it as `dict[str, Any]`.
using Record = nb::typed<nb::dict, nb::str, nb::any>;

/// A tuple of any length. The stub shows it as `tuple[T, ...]`.
template <class T>
using TupleOf = nb::typed<nb::object, nb::typed<nb::tuple, T, nb::ellipsis>>;

/// Makes a result from keyword arguments: `named("t"_a = t, "triangle"_a = triangle)`.
template <class... Keywords>
Record named(Keywords&&... keywords) {
  return nb::borrow<Record>(nb::handle(&PyDict_Type)(std::forward<Keywords>(keywords)...));
}

/// Reads three numbers, or text such as "#e07a5f".
Vec3f color_of(nb::handle value, const Argument& argument);
void read_value(nb::handle value, const Argument& argument, InstanceColor& target);

template <class T>
concept HasPythonClass = requires(const T* record) { python_class(record); };

template <HasPythonClass T>
constexpr std::string_view class_path = python_class(static_cast<const T*>(nullptr));
template <HasPythonClass T>
constexpr ClassName<class_path<T>.size() + 1> class_name{class_path<T>};

/// The type that the stub shows for `to_python` of a `T`.
template <class T>
struct PythonType {
  using Type = std::conditional_t<HasOptionTable<T>, nb::typed<nb::object, Record>, nb::object>;
};
template <HasPythonClass T>
struct PythonType<T> {
  using Type = PackageObject<class_name<T>>;
};
template <HasOptionTable T>
struct PythonType<std::optional<T>> {
  using Type = nb::typed<nb::object, std::optional<typename PythonType<T>::Type>>;
};
template <HasOptionTable T>
struct PythonType<std::vector<T>> {
  using Type = TupleOf<typename PythonType<T>::Type>;
};
/// The return type for a binding that returns `to_python` of a `T`, such as `PythonOf<Camera>`.
template <class T>
using PythonOf = PythonType<T>::Type;

template <HasOptionTable T, class Custom = std::nullptr_t>
void read_record(nb::handle value, const Argument& argument, T& target, const Custom& custom = {});

template <class T, class Custom>
void read_member(nb::handle value, const Argument& argument, T& member, const Option& option,
                 const Custom& custom) {
  if constexpr (std::is_invocable_v<const Custom&, nb::handle, const Argument&, T&>) {
    custom(value, argument, member);
  } else if constexpr (HasOptionTable<T>) {
    read_record(value, argument, member, custom);
  } else if constexpr (detail::is_instance<T, std::optional>) {
    member.reset();
    if (!value.is_none()) read_member(value, argument, member.emplace(), option, custom);
  } else if constexpr (detail::is_instance<T, std::vector>) {
    member.clear();
    for_each_item(value, argument, [&](auto&&... item) {
      read_member(item..., member.emplace_back(), option, custom);
    });
  } else if constexpr (std::is_same_v<T, SizeMembers>) {
    const auto size = value_of<Vec2i>(value, argument);
    member.width = size.x;
    member.height = size.y;
  } else if constexpr (std::is_same_v<T, Vec3f>) {
    member = option.is_color ? color_of(value, argument) : value_of<Vec3f>(value, argument);
  } else {
    read_value(value, argument, member);
  }
}

/// Reads the keywords that the table has. One that is missing or None leaves its member as it is.
template <HasOptionTable T, class Custom = std::nullptr_t>
T read_keywords(Options& keywords, T target = {}, const Custom& custom = {}) {
  for_each_option(target, OptionUse::keyword, [&](auto& member, const Option& option) {
    if (const nb::handle value = keywords.find(option.name); !value.is_none())
      read_member(value, {keywords.function(), option.name}, member, option, custom);
  });
  return target;
}

/// Picks the table's keywords out of all of a Python function's arguments, or of an object's
/// fields.
template <HasOptionTable T, class Custom = std::nullptr_t>
T options_among(std::string_view function, nb::handle values, const Custom& custom = {}) {
  Options keywords(function, values);
  return read_keywords(keywords, T{}, custom);
}

/// Reads keywords as `read_keywords` does, and refuses any that the table does not have.
template <HasOptionTable T, class Custom = std::nullptr_t>
T options_from(std::string_view function, nb::handle values, T target = {},
               const Custom& custom = {}) {
  Options keywords(function, values);
  target = read_keywords(keywords, std::move(target), custom);
  keywords.refuse_others();
  return target;
}

/// Reads an object of the table's Python class or, where the table names none, a dict.
template <HasOptionTable T, class Custom>
void read_record(nb::handle value, const Argument& argument, T& target, const Custom& custom) {
  if constexpr (HasPythonClass<T>) {
    if (!nb::isinstance(value, PackageClass<class_name<T>>::get()))
      argument.refuse(fmt::format("a {}", class_path<T>), value);
    for_each_option(target, OptionUse::keyword, [&](auto& member, const Option& option) {
      const nb::object field = nb::getattr(value, interned(option.name));
      constexpr bool none_is_default = requires { Custom::none_is_default; };
      if (none_is_default && field.is_none() && !option.is_required) return;
      const std::string path = fmt::format("{}.{}", argument.name, option.name);
      read_member(field, {argument.function, path}, member, option, custom);
    });
  } else {
    if (!nb::isinstance<nb::dict>(value)) argument.refuse("a dict", value);
    target = options_from(fmt::format("{}: {}", argument.function, argument.name), value,
                          std::move(target), custom);
  }
}

template <HasOptionTable T, class Custom = std::nullptr_t>
Record to_record(const T& value, const Custom& custom = {});

/// A struct becomes an object of its table's Python class, or else a dict. A list becomes a tuple.
template <class T, class Custom = std::nullptr_t>
PythonOf<T> to_python(const T& value, const Custom& custom = {}) {
  if constexpr (std::is_invocable_v<const Custom&, const T&>) {
    return custom(value);
  } else if constexpr (HasPythonClass<T>) {
    return construct<class_name<T>>(**to_record(value, custom));
  } else if constexpr (HasOptionTable<T>) {
    return to_record(value, custom);
  } else if constexpr (detail::is_instance<T, std::optional>) {
    return value ? nb::object(to_python(*value, custom)) : nb::none();
  } else if constexpr (detail::is_instance<T, std::vector>) {
    nb::list items;
    for (const auto& item : value) items.append(to_python(item, custom));
    return nb::tuple(items);
  } else if constexpr (std::is_same_v<T, SizeMembers>) {
    return nb::make_tuple(value.width, value.height);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return to_text(value);
  } else if constexpr (std::is_enum_v<T>) {
    return to_text(choice_name(value));
  } else {
    return nb::cast(value);
  }
}

template <HasOptionTable T, class Custom>
Record to_record(const T& value, const Custom& custom) {
  Record fields;
  for_each_option(value, OptionUse::keyword, [&](const auto& member, const Option& option) {
    fields[interned(option.name)] = to_python(member, custom);
  });
  return fields;
}

}  // namespace trilume::python
