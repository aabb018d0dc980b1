#include "support/records.h"

namespace trilume::python {

nb::object package_class(std::string_view name) {
  const std::string path = fmt::format("trilume.{}", name);
  const std::size_t dot = path.rfind('.');
  return nb::module_::import_(path.substr(0, dot).c_str()).attr(path.c_str() + dot + 1);
}

Vec3f color_of(nb::handle value, const Argument& argument) {
  if (!nb::isinstance<nb::str>(value)) return value_of<Vec3f>(value, argument);
  const std::optional<Vec3f> color = opaque_color_from_text(from_text(value));
  if (!color) argument.refuse("three numbers, or text such as '#e07a5f'", value);
  return *color;
}

void read_value(nb::handle value, const Argument& argument, InstanceColor& target) {
  std::optional<InstanceColor> color;
  if (std::vector<float> numbers; nb::isinstance<nb::str>(value)) {
    color = color_from_text(from_text(value));
  } else if (nb::try_cast(value, numbers) && (numbers.size() == 3 || numbers.size() == 4)) {
    numbers.resize(4, 1);
    color = {{numbers[0], numbers[1], numbers[2]}, numbers[3]};
  }
  if (!color) argument.refuse("None, or three or four numbers, or text such as '#e07a5f'", value);
  target = *color;
}

}  // namespace trilume::python
