#pragma once

// The dataclasses of `trilume.softbody` as the library's types, and back. Meshes are copied both
// ways, because Python can write to its own.

#include "trilume/softbody/files.h"

#include "bindings/bindings.h"

namespace trilume::python {

/// Its meshes are on the call's device.
softbody::WorldFile world_from(Call& call, nb::handle world);
softbody::Keyframe keyframe_from(Call& call, nb::handle keyframe, std::string_view name);
softbody::Material material_from(Call& call, nb::handle material, std::string_view name);
softbody::Cut cut_from(Call& call, nb::handle cut, std::string_view name);

/// Reads the keys of `FilmOptions`.
void read_film_overrides(Options& options, softbody::Overrides& overrides);

nb::object to_python(Call& call, softbody::WorldFile world);
nb::object to_python(Call& call, softbody::Material material);

}  // namespace trilume::python
