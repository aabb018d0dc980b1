#pragma once

// Materials and parts, to and from dicts of the fields that Python's classes have.

#include "trilume/mesh/mesh.h"

#include "support/python_side.h"

namespace trilume::python {

nb::dict to_fields(const Material& material);
nb::dict to_fields(const Part& part);
Material material_from(nb::handle fields, std::string_view place);
Part part_from(nb::handle fields, std::string_view place);

}  // namespace trilume::python
