#pragma once

// The option table of the matrix product; see "trilume/core/options.h".

#include "trilume/core/options.h"
#include "trilume/linalg/matmul.h"

namespace trilume {

void option_rows(MatmulOptions& o, auto& row) { row(o.tensor_cores, {.name = "tensor_cores"}); }

}  // namespace trilume
