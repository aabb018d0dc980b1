#pragma once

// The option tables of mesh kernels; see "trilume/core/options.h".

#include "trilume/core/options.h"
#include "trilume/mesh/normals.h"

namespace trilume {

void option_rows(CornerNormalOptions& o, auto& row) {
  row(o.crease_angle, {.name = "crease_angle", .range = {{0, 180, "from 0 to 180 degrees"}}});
}

}  // namespace trilume
