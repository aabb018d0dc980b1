#include "support/options.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/core/error.h"

namespace trilume::python {

void Argument::refuse(std::string_view wanted, nb::handle value) const {
  const std::string message = fmt::format("{}: {} must be {}, not {}", function, name, wanted,
                                          from_text(hook("describe")(value)));
  const bool is_sequence = PySequence_Check(value.ptr()) != 0;
  if (is_sequence || nb::isinstance<nb::int_>(value)) throw ArgumentError(message);
  throw_type_error(message);
}

nb::object as_sequence(nb::handle value) {
  if (nb::isinstance<nb::bytes>(value) || nb::isinstance<nb::bytearray>(value)) return nb::none();
  return nb::hasattr(value, "tolist") ? value.attr("tolist")() : nb::borrow(value);
}

void read_value(nb::handle value, const Argument& argument, bool& target) {
  if (nb::isinstance<nb::str>(value)) argument.refuse("True or False", value);
  target = static_cast<bool>(nb::bool_(value));
}

void read_value(nb::handle value, const Argument& argument, std::string& target) {
  if (!nb::isinstance<nb::str>(value)) argument.refuse("text", value);
  target = from_text(value);
}

void for_each_item(nb::handle value, const Argument& argument,
                   FunctionRef<void(nb::handle, const Argument&)> read) {
  if (nb::isinstance<nb::str>(value) || !nb::isinstance<nb::iterable>(value))
    argument.refuse("a sequence", value);
  int index = 0;
  for (const nb::handle item : nb::list(value))
    read(item, {argument.function, fmt::format("{}[{}]", argument.name, index++)});
}

int choice_of(nb::handle value, const Argument& argument, Choices names) {
  std::string_view text;
  const auto* found = nb::try_cast(value, text) ? std::ranges::find(names, text) : names.end();
  if (found == names.end())
    argument.refuse(fmt::format("one of '{}'", fmt::join(names.begin(), names.end(), "', '")),
                    value);
  return static_cast<int>(found - names.begin());
}

nb::handle Options::find(std::string_view name) {
  known_.emplace_back(name);
  PyObject* value = PyDict_GetItem(values_.ptr(), interned(name).ptr());
  return value != nullptr ? value : Py_None;
}

void Options::refuse_others() const {
  for (const nb::handle key : values_) {
    if (std::ranges::count(known_, from_text(nb::str(key))) > 0) continue;
    std::vector<std::string_view> names;
    std::ranges::copy_if(known_, std::back_inserter(names), [&](std::string_view name) {
      return std::ranges::count(names, name) == 0;
    });
    throw_type_error(fmt::format("{}: there is no {}; the names are {}", function_,
                                 nb::repr(key).c_str(), fmt::join(names, ", ")));
  }
}

}  // namespace trilume::python
