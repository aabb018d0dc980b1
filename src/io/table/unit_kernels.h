#pragma once

#include "core/parallel/kernel.h"
#include "io/table/units.h"
#include "io/text/scalars.h"

namespace trilume {

/// Converts a column of float32 or float64 to another unit, in place.
struct ConvertUnit {
  Column column;
  UnitConversion conversion;

  TRILUME_HD void operator()(Index row) const {
    const char* at = reinterpret_cast<const char*>(column.first + row * column.stride);
    column.store(row, conversion(load_scalar(at, column.type)));
  }
};
TRILUME_KERNEL(ConvertUnit);

}  // namespace trilume
