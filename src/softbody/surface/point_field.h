#pragma once

// The fraction of space that material fills, smoothed over two spacings. This is the colour field
// of SPH, with the poly6 kernel W (Mueller, Charypar and Gross 2003, "Particle-Based Fluid
// Simulation for Interactive Applications"):
//
//   c(x) = sum V_j W(|x - x_j|),   W(r) = 315 / (64 pi R^3) (1 - r^2 / R^2)^3
//
// The surface is where c is a half. All lengths here are in spacings.

#include <cstdint>

#include "spatial/neighbors/point_grid.h"

namespace trilume::softbody {

struct FieldSource {
  float weight;
  std::int32_t piece;
};

enum class PointDepth : std::uint8_t {
  /// The point is so far from zero that float32 cannot hold a surface round it.
  out_of_range,
  outer,
  inner,
};

struct FieldSample {
  /// The field less its isovalue, which is positive inside.
  float excess;
  Vec3f gradient;
};

struct PointFieldView {
  /// The kernel's support radius R.
  static constexpr float reach = 2;
  static constexpr float isovalue = 0.5f;
  /// W(0).
  static constexpr float peak = 0.19583518f;
  /// How much other pieces take from a piece's field. It opens a crack of up to 0.2 spacings.
  static constexpr float repulsion = 0.13f;

  PointGridView grid;
  Span<const GridPoint> points;
  Span<const FieldSource> sources;
  Span<const PointDepth> depths;

  /// Returns 1 - r^2 / R^2, whose cube is the kernel's shape.
  TRILUME_INLINE static float falloff(float squared_distance) {
    return maximum(1 - squared_distance * (1 / (reach * reach)), 0.0f);
  }

  /// Returns the height of a point's kernel in the field of `piece`.
  TRILUME_INLINE float height(const GridPoint& point, std::int32_t piece) const {
    const FieldSource source = sources[point.index];
    return source.piece == piece ? source.weight : -repulsion * source.weight;
  }

  TRILUME_INLINE static void add_kernel(Vec3f to_point, float height, FieldSample& sample) {
    const float q = falloff(dot(to_point, to_point));
    sample.excess += height * q * q * q;
    sample.gradient += to_point * (height * q * q * (6 / (reach * reach)));
  }
};

}  // namespace trilume::softbody
