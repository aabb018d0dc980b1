#pragma once

// Converts the dataclasses of `trilume.photon` to the library's types, and back.

#include <nanobind/stl/unique_ptr.h>

#include "trilume/photon/options.h"

#include "bindings/bindings.h"

namespace trilume::python {

/// Reads the members that the option tables' own walker does not know.
struct PhotonReader {
  static constexpr bool none_is_default = true;

  /// A table is a number, or rows of wavelength and value.
  void operator()(nb::handle value, const Argument& argument, photon::Table& table) const;
  void operator()(nb::handle value, const Argument& argument,
                  photon::Distribution& distribution) const;
  void operator()(nb::handle value, const Argument& argument, photon::Window& window) const;
  void operator()(nb::handle value, const Argument& argument, photon::Shard& shard) const;
  /// Reads one point, or an array of them.
  void operator()(nb::handle value, const Argument& argument, std::vector<Vec3d>& points) const;
  /// Leaves a source's arrays to `source_from`, which broadcasts them against each other.
  template <class T>
  void operator()(nb::handle /*value*/, const Argument& /*argument*/,
                  View<const T>& /*array*/) const {}
};

/// Reads a dataclass of optics or of a source. Messages call it by the name of its class.
template <class T>
void read_optics(nb::handle object, std::string_view function, T& target) {
  constexpr std::string_view name = class_path<T>;
  read_record(object, {function, name.substr(name.find('.') + 1)}, target, PhotonReader{});
}

photon::Surface surface_from(nb::handle object);
/// The fields of a `Distribution`, as NumPy arrays.
Record fields_of(const photon::Distribution& distribution);

/// The source's arrays are on the call's device, and it keeps them alive.
photon::Source source_from(Call& call, nb::handle object);
nb::object source_to_python(const photon::Source& source);

}  // namespace trilume::python
