#pragma once

#include <span>

#include "trilume/core/vec.h"

namespace trilume {

/// Writes the n - 2 triangles of a polygon of n points, as corner numbers and with its winding.
/// They cover any polygon that does not cross itself; it may touch itself, as one with a slit to a
/// hole does. A polygon that is not flat is seen along its mean normal.
void clip_ears(std::span<const Vec3f> points, std::span<Vec3i> triangles);

}  // namespace trilume
