#pragma once

#include <exception>

#include "support/python_side.h"

namespace trilume::python {

/// The Python exception for one of the library's. Any other is thrown again.
nb::object to_exception(const std::exception_ptr& error);

}  // namespace trilume::python
