#pragma once

// Converts Python's values to the library's, with errors that name the argument.

#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <fmt/format.h>

#include "trilume/core/options.h"

#include "core/function_ref.h"
#include "support/casters.h"
#include "support/python_side.h"

namespace trilume::python {

/// Names a function and one of its arguments, for messages.
struct Argument {
  std::string_view function;
  std::string_view name;

  /// Says that it "must be `wanted`, not `value`": as a TypeError, or as an ArgumentError for text
  /// and for sequences, whose type may be right.
  [[noreturn]] void refuse(std::string_view wanted, nb::handle value) const;
};

template <class T>
std::string describe_type() {
  if constexpr (std::is_integral_v<T>)
    return fmt::format("an integer from {} to {}", std::numeric_limits<T>::min(),
                       std::numeric_limits<T>::max());
  if constexpr (std::is_floating_point_v<T>) return "a number";
  if constexpr (std::is_same_v<T, Vec2i>) return "two integers";
  if constexpr (std::is_same_v<T, Vec3i>) return "three integers";
  if constexpr (std::is_same_v<T, Vec3f> || std::is_same_v<T, Vec3d>) return "three numbers";
  if constexpr (std::is_same_v<T, Vec2f> || std::is_same_v<T, Vec2<double>>) return "two numbers";
  if constexpr (std::is_same_v<T, Vec4f> || std::is_same_v<T, Vec4d>) return "four numbers";
  if constexpr (std::is_same_v<T, Box3d>) return "two corners of three numbers";
  if constexpr (std::is_same_v<T, Matrix4>) return "a 4x4 matrix";
  if constexpr (std::is_same_v<T, std::filesystem::path>) return "a path";
  return "a sequence";
}

/// Turns any library's array into nested lists, in one step. Bytes become None, so that they are
/// refused, and any other value is returned as it is.
nb::object as_sequence(nb::handle value);

/// Returns the index of the value among the names, or refuses it.
int choice_of(nb::handle value, const Argument& argument, Choices names);

template <class Enum>
  requires std::is_enum_v<Enum>
void read_value(nb::handle value, const Argument& argument, Enum& target) {
  target = static_cast<Enum>(choice_of(value, argument, choices<Enum>));
}
template <class T>
void read_value(nb::handle value, const Argument& argument, T& target) {
  if constexpr (std::is_integral_v<T>) {
    if (PyIndex_Check(value.ptr()) == 0) argument.refuse("an integer", value);
  }
  const bool has_parts = !std::is_arithmetic_v<T> && !std::is_same_v<T, std::filesystem::path>;
  if (!nb::try_cast(has_parts ? as_sequence(value) : nb::borrow(value), target))
    argument.refuse(describe_type<T>(), value);
}
void read_value(nb::handle value, const Argument& argument, bool& target);
void read_value(nb::handle value, const Argument& argument, std::string& target);
template <class T>
void read_value(nb::handle value, const Argument& argument, std::optional<T>& target) {
  if (!value.is_none()) read_value(value, argument, target.emplace());
}

/// Calls `read` for each item of any iterable except text. Messages call the items "NAME[INDEX]".
void for_each_item(nb::handle value, const Argument& argument,
                   FunctionRef<void(nb::handle, const Argument&)> read);

template <class T>
void read_value(nb::handle value, const Argument& argument, std::vector<T>& target) {
  for_each_item(value, argument,
                [&](auto&&... item) { read_value(item..., target.emplace_back()); });
}

template <class T>
T value_of(nb::handle value, const Argument& argument) {
  T target{};
  read_value(value, argument, target);
  return target;
}

/// Reads keyword arguments. One that is missing or None leaves the library's default.
class Options {
 public:
  Options(std::string_view function, nb::handle values) : function_(function), values_(values) {
    known_.reserve(32);
  }

  std::string_view function() const { return function_; }
  /// Gives None for a keyword that is missing. The name must outlive this object.
  nb::handle find(std::string_view name);

  /// Reads a keyword that must be given.
  template <class T>
  T get(const char* name) {
    return value_of<T>(find(name), {function_, name});
  }
  template <class T>
  void read(const char* name, T& target) {
    if (const nb::handle value = find(name); !value.is_none())
      read_value(value, {function_, name}, target);
  }

  /// Reads a keyword that may be missing or None.
  template <class T>
  T get_or(const char* name, T usual) {
    read(name, usual);
    return usual;
  }

  /// Throws TypeError for a name that has not been asked for.
  void refuse_others() const;

 private:
  std::string_view function_;
  nb::handle values_;
  std::vector<std::string_view> known_;
};

}  // namespace trilume::python
