#pragma once

// A mesh, to and from the keyword arguments of `trilume.Mesh`.

#include "bindings/bindings.h"

namespace trilume::python {

/// Copies and validates them.
MeshHandle mesh_from_fields(nb::handle device, const nb::kwargs& fields);

/// Arrays are views of the mesh's own; those of indices are read-only.
nb::object mesh_field(const MeshHandle& handle, std::string_view name);

}  // namespace trilume::python
