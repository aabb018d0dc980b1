#pragma once

#include <optional>

#include "trilume/core/matrix.h"

namespace trilume {

/// A matrix that scales by the length of the unit converts to metres. Any other keeps the unit.
std::optional<double> unit_after(const Matrix4& matrix, std::optional<double> meters_per_unit);

}  // namespace trilume
