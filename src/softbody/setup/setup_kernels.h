#pragma once

// Gives points their initial values, and later ones from the caller.

#include "core/parallel/kernel.h"
#include "softbody/solver/boundary_conditions.h"

namespace trilume {
namespace softbody {

/// Sums the volume, and its first moment, of the points that started in a box.
struct WeighBox {
  struct Value {
    double fill = 0;
    Vec3d moment{};
  };
  Span<const Rest> rest;
  Box3f box;

  TRILUME_HD Value operator()(Index i) const {
    const Rest point = rest[i];
    if (!is_inside(box, point.position)) return {};
    return {point.fill, cast<double>(point.position) * point.fill};
  }
  TRILUME_HD static Value combine(Value a, Value b) {
    return {a.fill + b.fill, a.moment + b.moment};
  }
};

struct PinBox {
  Box3f box;
  Vec3f free_axes;
};

struct StartPoints {
  BodyView body;
  Motion motion;
  std::uint16_t number;
  Span<const PinBox> pins;
  Vec3d center;
  Vec3d velocity;
  /// The angular velocity, in radians a second.
  Vec3d spin;

  TRILUME_HD void operator()(Index i) const {
    const Rest point = body.rest[i];
    Traits traits{number, Traits::none};
    for (Index k = 0; k < pins.size(); ++k) {
      if (is_inside(pins[k].box, point.position)) traits.pin = static_cast<std::uint16_t>(k);
    }
    Vec3f v = cast<float>(velocity + cross(spin, cast<double>(point.position) - center));
    if (traits.pin != Traits::none) v = v * pins[traits.pin].free_axes;
    body.traits[i] = traits;
    motion.u[i] = {{}, 1};
    motion.v[i] = {v, body.spacing * portable_exp(portable_log(point.fill) / 3)};
  }
};

struct FirstNotFinite : FindFirst {
  Span<const float> values;

  TRILUME_HD Value operator()(Index i) const { return {std::isfinite(values[i]) ? none : i}; }
};

/// Writes the caller's values into a frame that has been put back where it started.
struct SetMotion {
  BodyView body;
  Motion motion;
  Span<const Vec3f> displacements;
  Span<const Vec3f> velocities;

  TRILUME_HD void operator()(Index i) const {
    if (!displacements.empty())
      motion.u[i].value = displacements[i] + (body.start[i].position - body.rest[i].position);
    if (!velocities.empty()) motion.v[i].value = velocities[i];
  }
};

}  // namespace softbody

TRILUME_REDUCTION(softbody::WeighBox);
TRILUME_KERNEL(softbody::StartPoints);
TRILUME_REDUCTION(softbody::FirstNotFinite);
TRILUME_KERNEL(softbody::SetMotion);

}  // namespace trilume
