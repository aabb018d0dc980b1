#pragma once

// The package's own Python classes, as types that the generated stub can name.

#include <algorithm>
#include <string_view>

#include "support/python_side.h"

namespace trilume::python {

/// A dotted name within the package, such as "softbody.Material", as a template argument.
template <std::size_t size>
struct ClassName {
  constexpr ClassName(const char (&name)[size]) { std::copy_n(name, size, text); }
  constexpr explicit ClassName(std::string_view name) { std::ranges::copy(name, text); }

  char text[size]{};
};

/// Imports the package's class of a dotted name. Bindings use `PackageClass`, which does so once.
nb::object package_class(std::string_view name);

/// Gives one of the package's classes, as in `PackageClass<"Array">::get()`.
template <ClassName name>
struct PackageClass {
  static nb::handle get() {
    // The GIL guards this. An initialiser's lock could deadlock with it during the import.
    static nb::handle found;
    if (!found) found = package_class(name.text).release();
    return found;
  }
};

/// An object that the stub shows as `trilume.NAME`, which may be a class or a type alias. Any
/// `nb::object` converts to it, with no check.
template <ClassName name>
using PackageObject = nb::typed<nb::object, PackageClass<name>>;

using ArrayObject = PackageObject<"Array">;
using ImageObject = PackageObject<"Image">;

/// Calls one of the package's classes, as in `construct<"AllHits">("offsets"_a = offsets, ...)`.
template <ClassName name, class... Arguments>
PackageObject<name> construct(Arguments&&... arguments) {
  return PackageClass<name>::get()(std::forward<Arguments>(arguments)...);
}

}  // namespace trilume::python

template <trilume::python::ClassName name>
struct nanobind::detail::type_caster<trilume::python::PackageClass<name>> {
  NB_TYPE_CASTER(trilume::python::PackageClass<name>,
                 const_name("trilume.") + const_name(name.text))
};
