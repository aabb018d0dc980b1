#pragma once

// Carries a mesh's arrays, parts and materials to and from `trilume.Mesh`.

#include "bindings/bindings.h"

namespace trilume::python {

/// Binds `make_mesh`, which copies and validates the arguments of `trilume.Mesh`, and the
/// properties that give them back. Arrays are views of the mesh's own, and those of indices are
/// read-only.
void bind_mesh_fields(nb::module_& module, nb::class_<MeshHandle>& type);

}  // namespace trilume::python
