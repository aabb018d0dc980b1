#pragma once

// Carries the dataclasses of `trilume.softbody` to the library's types, and back. Meshes are copied
// both ways, because Python can write to its own.

#include <array>
#include <memory>

#include "trilume/softbody/options.h"

#include "bindings/bindings.h"

namespace trilume::python {

/// The `custom` of "support/records.h" for soft bodies. Meshes go to the call's device.
struct SoftValues {
  Call& call;

  /// A material may also be the name of a preset.
  void operator()(nb::handle value, const Argument& argument, softbody::Material& material) const;
  void operator()(nb::handle value, const Argument& argument, std::array<bool, 3>& axes) const;
  void operator()(nb::handle value, const Argument& argument,
                  std::shared_ptr<const Mesh>& mesh) const;

  nb::object operator()(const std::array<bool, 3>& axes) const;
  nb::object operator()(const std::shared_ptr<const Mesh>& mesh) const;
  /// The dict has only the keys that are set.
  nb::object operator()(const softbody::FilmOptions& film) const;
};

/// Reads the argument `name`, which is a world or a part of one.
template <class Part>
Part soft_part_from(Call& call, nb::handle value, std::string_view name) {
  Part part;
  read_member(value, call.argument(name), part, {}, SoftValues{call});
  return part;
}

}  // namespace trilume::python
