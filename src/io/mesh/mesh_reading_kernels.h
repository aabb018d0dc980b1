#pragma once

#include <cmath>

#include "trilume/core/box.h"

#include "core/parallel/kernel.h"
#include "io/text/scalars.h"

namespace trilume {

struct Widen {
  Span<const Vec3f> narrow;
  Span<Vec3d> wide;

  TRILUME_HD void operator()(Index i) const { wide[i] = cast<double>(narrow[i]); }
};
TRILUME_KERNEL(Widen);

struct Narrow {
  Span<const double> wide;
  Span<float> narrow;

  /// Every NaN becomes the canonical one, because the devices convert the others differently.
  TRILUME_HD void operator()(Index i) const {
    narrow[i] = std::isnan(wide[i]) ? NAN : static_cast<float>(wide[i]);
  }
};
TRILUME_KERNEL(Narrow);

/// Finds the bounding box of the vectors that are finite and not zero.
struct BoundNonZero {
  Span<const Vec3f> vectors;

  TRILUME_HD Box3f operator()(Index i) const {
    const Vec3f v = vectors[i];
    return is_finite(v) && !(v == Vec3f{}) ? Box3f{v, v} : Box3f{};
  }
};
TRILUME_REDUCTION(BoundNonZero);

/// Finds the bounding box of the positions on one side of a plane across an axis.
struct BoundHalf {
  Span<const Vec3f> positions;
  int axis;
  float middle;
  bool upper;

  TRILUME_HD Box3f operator()(Index i) const {
    const Vec3f p = positions[i];
    return (p[axis] > middle) == upper ? Box3f{p, p} : Box3f{};
  }
};
TRILUME_REDUCTION(BoundHalf);

struct ScaleColors {
  Span<Vec3f> colors;
  float full_scale;

  TRILUME_HD void operator()(Index i) const {
    colors[i] = is_finite(colors[i]) ? colors[i] / full_scale : Vec3f{1, 1, 1};
  }
};
TRILUME_KERNEL(ScaleColors);

/// The values of an attribute, of any type.
struct ScalarArray {
  const char* bytes;
  ScalarType type;

  TRILUME_INLINE float operator[](Index i) const {
    return static_cast<float>(load_scalar(bytes + i * size_of(type), type));
  }
};

/// Finds the range of the values that are numbers, along x.
struct BoundScalars {
  ScalarArray values;

  TRILUME_HD Box3f operator()(Index i) const {
    const Vec3f point{values[i] + 0.0f, 0, 0};
    return std::isnan(point.x) ? Box3f{} : Box3f{point, point};
  }
};
TRILUME_REDUCTION(BoundScalars);

struct ScaleOpacities {
  ScalarArray values;
  float full_scale;
  Span<float> opacities;

  TRILUME_HD void operator()(Index i) const {
    opacities[i] = std::isnan(values[i]) ? 1 : values[i] / full_scale;
  }
};
TRILUME_KERNEL(ScaleOpacities);

}  // namespace trilume
