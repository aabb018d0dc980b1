#pragma once

// What the module needs of Python, and of the package's own Python code.

#include <string>
#include <string_view>

#include <nanobind/nanobind.h>

namespace trilume::python {

namespace nb = nanobind;

/// The package gives its `_hooks` module as it is imported.
void set_hooks(nb::handle module);
nb::object hook(const char* name);

/// Names from files need not be UTF-8. Their other bytes cross as Python's paths have them.
nb::str to_text(std::string_view bytes);
std::string from_text(nb::handle text);

[[noreturn]] void throw_type_error(const std::string& message);

}  // namespace trilume::python
