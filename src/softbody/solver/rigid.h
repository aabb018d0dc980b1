#pragma once

// A body's rigid motion. Its bonds can add nothing to that in exact arithmetic, but in a stiff
// material their rounding adds more than gravity does.

#include <cstdint>

#include "trilume/core/vec.h"

#include "core/math/bits.h"

namespace trilume::softbody {

struct Wrench {
  Vec3d force{};
  /// The torque about the origin.
  Vec3d torque{};

  TRILUME_INLINE Wrench operator+(const Wrench& b) const {
    return {force + b.force, torque + b.torque};
  }
};

/// The accelerations of a rigid body: a linear one at the origin, and an angular one.
struct RigidField {
  Vec3d at_zero{};
  Vec3d angular{};

  TRILUME_INLINE Vec3d at(Vec3d place) const { return at_zero + cross(angular, place); }
};

/// A body's moments of mass, and the net wrenches on it, as sums over its points.
struct RigidSums {
  double mass = 0;
  Vec3d place{};
  /// The second moments xx, yy and zz, and then yz, zx and xy.
  Vec3d squares{};
  Vec3d products{};
  Wrench from_bonds;
  Wrench from_outside;
  /// A bit for each axis that a pin holds. It is wide, so that no unset padding is copied.
  std::uint64_t held = 0;

  /// `outer` is the part of the acceleration that is not from bonds.
  TRILUME_INLINE static RigidSums of_point(double mass, Vec3d p, Vec3d acceleration, Vec3d outer,
                                           std::uint32_t held) {
    const Vec3d inner = acceleration - outer;
    return {mass,
            p * mass,
            p * p * mass,
            Vec3d{p.y * p.z, p.z * p.x, p.x * p.y} * mass,
            {inner * mass, cross(p, inner) * mass},
            {outer * mass, cross(p, outer) * mass},
            held};
  }

  TRILUME_INLINE RigidSums operator+(const RigidSums& b) const {
    return {mass + b.mass,         place + b.place,           squares + b.squares,
            products + b.products, from_bonds + b.from_bonds, from_outside + b.from_outside,
            held | b.held};
  }

  /// Returns the accelerations that a wrench gives the body, through its mass and inertia tensor,
  /// in the motions that pins leave wholly free.
  RigidField response_to(const Wrench& wrench) const {
    RigidField field;
    for (int axis = 0; axis < 3; ++axis) {
      if ((held >> axis & 1U) == 0) field.at_zero.set(axis, wrench.force[axis] / mass);
    }
    const Vec3d c = place / mass;
    const Vec3d s = squares - c * c * mass;
    const Vec3d p = products - Vec3d{c.y * c.z, c.z * c.x, c.x * c.y} * mass;
    const Vec3d x{s.y + s.z, -p.z, -p.y};
    const Vec3d y{-p.z, s.z + s.x, -p.x};
    const Vec3d z{-p.y, -p.x, s.x + s.y};
    const double determinant = dot(x, cross(y, z));
    const double size = squares.x + squares.y + squares.z;
    if (held != 0 || !(determinant > 1e-12 * size * size * size)) return field;
    const Vec3d torque = wrench.torque - cross(c, wrench.force);
    field.angular =
        (cross(y, z) * torque.x + cross(z, x) * torque.y + cross(x, y) * torque.z) / determinant;
    field.at_zero += cross(c, field.angular);
    return field;
  }

  /// Returns the squared norm of the rigid accelerations that are truly left unbalanced.
  double imbalance() const {
    const RigidField field = response_to(from_outside);
    return dot(field.at_zero, from_outside.force) + dot(field.angular, from_outside.torque);
  }
};

}  // namespace trilume::softbody
