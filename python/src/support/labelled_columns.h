#pragma once

// Reads a data frame by the labels of its columns, as a file is read by its header.

#include <string_view>

#include "support/python_side.h"

namespace trilume::python {

/// `values` is the plain array of `frame`, which was given as the argument `name`. Returns it with
/// its columns in the order and the units that the argument has. It stays as it is if it has no
/// labels, or if the argument's columns have no names.
nb::object arrange_by_labels(nb::handle frame, nb::object values, std::string_view function,
                             std::string_view name);

}  // namespace trilume::python
