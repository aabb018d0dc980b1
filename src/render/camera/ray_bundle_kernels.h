#pragma once

#include "core/camera/lens.h"
#include "core/math/affine.h"
#include "core/parallel/kernel.h"

namespace trilume {

/// A bundle's arrays, which are a picture of fewer than 2^32 pixels.
struct BundleView {
  Span<Vec3d> origins;
  Span<Vec3f> directions;
  std::uint32_t width;

  TRILUME_INLINE Vec2<std::uint32_t> pixel(Index i) const {
    const auto ray = static_cast<std::uint32_t>(i);
    return {ray % width, ray / width};
  }
};

struct MakePinholeRays {
  Vec3d eye;
  Lens lens;
  BundleView bundle;

  TRILUME_HD void operator()(Index i) const {
    const auto [x, y] = bundle.pixel(i);
    bundle.origins[i] = eye;
    bundle.directions[i] = lens.direction_through(static_cast<float>(x), static_cast<float>(y));
  }
};
TRILUME_KERNEL(MakePinholeRays);

struct MakeParallelRays {
  Affine<double> pixel_to_world;
  Vec3f direction;
  BundleView bundle;

  TRILUME_HD void operator()(Index i) const {
    const auto [x, y] = bundle.pixel(i);
    bundle.origins[i] = pixel_to_world.point({static_cast<double>(x), static_cast<double>(y), 0});
    bundle.directions[i] = direction;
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
    bundle.directions[i] =
        cast<float>(normalized(sensor_to_world.vector({up.x * around.x, up.x * around.y, up.y})));
  }
};
TRILUME_KERNEL(MakeLidarRays);

struct MoveRays {
  Affine<double> move;
  Span<Vec3d> origins;
  /// This is empty when the directions do not change.
  Span<Vec3f> directions;

  TRILUME_HD void operator()(Index i) const {
    origins[i] = move.point(origins[i]);
    if (!directions.empty()) directions[i] = cast<float>(move.vector(cast<double>(directions[i])));
  }
};
TRILUME_KERNEL(MoveRays);

}  // namespace trilume
