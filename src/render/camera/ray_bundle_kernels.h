#pragma once

#include "core/camera/lens.h"
#include "core/math/affine.h"
#include "core/math/rounding.h"
#include "core/parallel/kernel.h"

namespace trilume {

/// A bundle's directions, each as a float32 vector and the residual of its rounding.
struct DirectionArrays {
  Span<Vec3f> rounded;
  /// This may be empty.
  Span<Vec3f> residuals;

  TRILUME_INLINE void store(Index i, Vec3f nearby, Vec3d exact) const {
    rounded[i] = nearby;
    if (!residuals.empty()) residuals[i] = cast<float>(rounding_error(exact, nearby));
  }
  TRILUME_INLINE void store(Index i, Vec3d exact) const { store(i, cast<float>(exact), exact); }
};

/// A bundle's arrays, which are a picture of fewer than 2^32 pixels.
struct BundleView {
  Span<Vec3d> origins;
  DirectionArrays directions;
  std::uint32_t width;

  TRILUME_INLINE Vec2<std::uint32_t> pixel(Index i) const {
    const auto ray = static_cast<std::uint32_t>(i);
    return {ray % width, ray / width};
  }
};

struct MakePinholeRays {
  Vec3d eye;
  /// The lens gives the float32 directions of `render`, and the matrix takes (x, y, 1) to the exact
  /// ones.
  Lens lens;
  Affine<double> pixel_to_direction;
  BundleView bundle;

  TRILUME_HD void operator()(Index i) const {
    const auto [x, y] = bundle.pixel(i);
    bundle.origins[i] = eye;
    bundle.directions.store(
        i, lens.direction_through(static_cast<float>(x), static_cast<float>(y)),
        pixel_to_direction.vector({static_cast<double>(x), static_cast<double>(y), 1}));
  }
};
TRILUME_KERNEL(MakePinholeRays);

struct MakeParallelRays {
  Affine<double> pixel_to_world;
  Vec3d direction;
  BundleView bundle;

  TRILUME_HD void operator()(Index i) const {
    const auto [x, y] = bundle.pixel(i);
    bundle.origins[i] = pixel_to_world.point({static_cast<double>(x), static_cast<double>(y), 0});
    bundle.directions.store(i, direction);
  }
};
TRILUME_KERNEL(MakeParallelRays);

struct MakeLidarRays {
  Affine<double> sensor_to_world;
  /// The cosine and sine of each angle, from the host, so that both devices give the same bits.
  Span<const Vec2<double>> elevations;
  Span<const Vec2<double>> azimuths;
  BundleView bundle;

  TRILUME_HD void operator()(Index i) const {
    const auto [step, beam] = bundle.pixel(i);
    const Vec2<double> up = elevations[beam];
    const Vec2<double> around = azimuths[step];
    bundle.origins[i] = sensor_to_world.offset;
    bundle.directions.store(
        i, normalized(sensor_to_world.vector({up.x * around.x, up.x * around.y, up.y})));
  }
};
TRILUME_KERNEL(MakeLidarRays);

struct MoveRays {
  Affine<double> move;
  Span<Vec3d> origins;
  /// These are empty when the directions do not change.
  DirectionArrays directions;

  TRILUME_HD void operator()(Index i) const {
    origins[i] = move.point(origins[i]);
    if (directions.rounded.empty()) return;
    Vec3d exact = cast<double>(directions.rounded[i]);
    if (!directions.residuals.empty()) exact += cast<double>(directions.residuals[i]);
    directions.store(i, move.vector(exact));
  }
};
TRILUME_KERNEL(MoveRays);

}  // namespace trilume
