#pragma once

#include <exception>

#include "support/python_side.h"

namespace trilume::python {

/// Makes the Python exception for one of the library's errors. Any other exception is rethrown.
nb::object to_exception(const std::exception_ptr& error);

}  // namespace trilume::python
