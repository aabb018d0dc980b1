#pragma once

// The boundary conditions and loads on a body during one step, in its own frame.

#include "trilume/core/box.h"

#include "core/math/affine.h"
#include "softbody/contact/pairs_view.h"

namespace trilume::softbody {

/// The planes that stand for the obstacles near a point. Three make a corner.
struct alignas(16) Walls {
  static constexpr int most = 3;

  /// Each is a normal n, and n . x for any point x on the plane, in the obstacles' coordinates.
  Field planes[most];
  std::int32_t obstacles[most];
  std::int32_t count;
};

/// The properties of the ground or an obstacle.
struct WallProperties {
  float friction;
  /// This is NaN for a wall that has no temperature.
  float temperature;
};

struct PinPose {
  /// Maps where a point started to its displacement at the end of the step.
  Affine<float> move;
  /// A bit for each axis that it holds.
  std::uint32_t axes;

  TRILUME_INLINE bool holds(int axis) const { return (axes >> axis & 1U) != 0; }
};

struct Load {
  Box3f box;
  Vec3f acceleration;
};

TRILUME_INLINE bool is_inside(const Box3f& box, Vec3f p) {
  return p.x >= box.min.x && p.y >= box.min.y && p.z >= box.min.z && p.x <= box.max.x &&
         p.y <= box.max.y && p.z <= box.max.z;
}

struct BoundaryConditions {
  Vec3f gravity;
  Vec3f frame_velocity;
  float drag;
  Span<const Load> loads;
  Span<const PinPose> pins;

  bool has_ground;
  float ground_height;
  WallProperties ground;
  /// This is empty when there are no obstacles.
  Span<const Walls> walls;
  Span<const WallProperties> obstacles;
  Vec3f to_obstacles;

  PairsView pairs;
  /// The number that the body's first point has in `pairs`.
  std::uint32_t first;

  /// Returns the acceleration from gravity and applied forces.
  TRILUME_INLINE Vec3f acceleration(const BodyView& body, Index i) const {
    Vec3f sum = gravity;
    for (const Load& load : loads) {
      if (is_inside(load.box, body.start[i].position)) sum += load.acceleration;
    }
    return sum;
  }

  /// Calls `visit(normal, gap, wall, is_ground)` for each wall near a point, and for the ground
  /// last.
  template <class Visit>
  TRILUME_INLINE void visit_walls(const BodyView& body, Index i, Vec3f u,
                                  const Visit& visit) const {
    const int planes = walls.empty() ? 0 : walls[i].count;
    TRILUME_NO_UNROLL
    for (int k = 0; k < planes + (has_ground ? 1 : 0); ++k) {
      const Vec3f position = body.rest[i].position;
      const bool is_ground = k == planes;
      const Field plane = is_ground ? Field{{0, 0, 1}, ground_height} : walls[i].planes[k];
      const float at_rest =
          fused_dot(plane.value, is_ground ? position : position + to_obstacles, -plane.extra);
      visit(plane.value, fused_dot(plane.value, u, at_rest - body.radius(i)),
            is_ground ? ground : obstacles[walls[i].obstacles[k]], is_ground);
    }
  }

  /// Returns the velocity nearest to `v` that keeps the point out of the walls for `dt`. Each wall
  /// gives an inelastic impulse, with Coulomb friction.
  TRILUME_INLINE Vec3f project_velocity(const BodyView& body, Index i, Vec3f u, Vec3f v, float dt,
                                        bool with_friction) const {
    visit_walls(body, i, u, [&](Vec3f normal, float gap, WallProperties wall, bool is_ground) {
      // A curved obstacle comes nearer than its planes said, and must never be reached.
      const float sunk = is_ground ? 0 : maximum(-gap - 0.5f * body.radius(i), 0.0f);
      const Vec3f velocity = v + frame_velocity;
      const float rising = fused_dot(velocity, normal);
      const float impulse = (0.05f * sunk - maximum(gap, 0.0f)) / dt - rising;
      if (!(impulse > 0)) return;
      v = fused_add(v, normal, impulse);
      const Vec3f sliding = fused_add(velocity, normal, -rising);
      const float speed = length(sliding);
      if (with_friction && speed > 0)
        v = fused_add(v, sliding, -minimum(wall.friction * impulse / speed, 1.0f));
    });
    return v;
  }

  /// Returns null for a point that no pin holds.
  TRILUME_INLINE const PinPose* pin_of(const BodyView& body, Index i) const {
    if (pins.empty()) return nullptr;
    const std::uint16_t pin = body.traits[i].pin;
    return pin == Traits::none ? nullptr : &pins[pin];
  }

  /// Returns `held` along the axes that a pin holds, and `free` along the others.
  TRILUME_INLINE static Vec3f by_axis(const PinPose& pin, Vec3f held, Vec3f free) {
    return {pin.holds(0) ? held.x : free.x, pin.holds(1) ? held.y : free.y,
            pin.holds(2) ? held.z : free.z};
  }

  /// Returns the move from displacement `u` to where the pin will have the point.
  TRILUME_INLINE static Vec3f way_to(const PinPose& pin, const BodyView& body, Index i, Vec3f u) {
    const Vec3f start = body.start[i].position;
    return pin.move.point(start) + (start - body.rest[i].position) - u;
  }
};

}  // namespace trilume::softbody
