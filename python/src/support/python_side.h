#pragma once

// The module's access to Python's strings and exceptions, and to the package's own Python code.

#include <exception>
#include <string>
#include <string_view>

#include <nanobind/nanobind.h>

namespace trilume::python {

namespace nb = nanobind;
using namespace nb::literals;

/// Returns Python's interned string for a keyword or an attribute's name. It is made only once and
/// never freed, so this is not for text that comes from callers.
nb::handle interned(std::string_view name);

/// The package passes its `_hooks` module to this as it is imported.
void set_hooks(nb::handle module);
/// Returns a member of that module.
nb::object hook(const char* name);

/// These convert between UTF-8 and `str`. Names from files need not be valid UTF-8, so other bytes
/// cross as surrogate escapes, as they do in Python's paths.
nb::str to_text(std::string_view bytes);
std::string from_text(nb::handle text);

[[noreturn]] void throw_type_error(const std::string& message);
/// Makes the Python exception for one of the library's errors. Any other exception is rethrown.
nb::object to_exception(const std::exception_ptr& error);

}  // namespace trilume::python
