#pragma once

#include "render/color_text.h"
#include "support/options.h"

namespace trilume::python {

/// From three numbers, or text.
inline Vec3f color_of(nb::handle value, const Argument& argument) {
  if (!nb::isinstance<nb::str>(value)) return value_of<Vec3f>(value, argument);
  const std::optional<Vec3f> color = opaque_color_from_text(value_of<std::string>(value, argument));
  if (!color) argument.refuse("three numbers, or text such as '#e07a5f'", value);
  return *color;
}

}  // namespace trilume::python
