#pragma once

// What acts on a body from outside during one step, in its own frame.

#include "trilume/core/box.h"

#include "core/math/affine.h"
#include "softbody/contact/pairs_view.h"

namespace trilume::softbody {

/// The planes that stand for the obstacles near a point. Three make a corner.
struct alignas(16) Walls {
  static constexpr int most = 3;

  /// A normal, and its product with any place on the plane, in the obstacles' coordinates.
  Field planes[most];
  std::int32_t obstacles[most];
  std::int32_t count;
};

/// Of the ground or an obstacle.
struct Finish {
  float friction;
  /// NaN when it has none.
  float temperature;
};

struct PinPose {
  /// From where a point started to its displacement at the end of the step.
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

struct Surroundings {
  Vec3f gravity;
  Vec3f frame_velocity;
  float drag;
  Span<const Load> loads;
  Span<const PinPose> pins;

  bool has_ground;
  float ground_height;
  Finish ground;
  /// Empty when there are no obstacles.
  Span<const Walls> walls;
  Span<const Finish> obstacles;
  Vec3f to_obstacles;

  PairsView pairs;
  /// The number that the body's first point has there.
  std::uint32_t first;

  /// From gravity and forces.
  TRILUME_INLINE Vec3f acceleration(const BodyView& body, Index i) const {
    Vec3f sum = gravity;
    for (const Load& load : loads) {
      if (is_inside(load.box, body.start[i].position)) sum += load.acceleration;
    }
    return sum;
  }

  /// Calls `visit(normal, gap, finish, is_ground)`, for the ground last.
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

  /// The velocity nearest to `v` that keeps the point out of the walls for `dt`.
  TRILUME_INLINE Vec3f kept_out(const BodyView& body, Index i, Vec3f u, Vec3f v, float dt,
                                bool with_friction) const {
    visit_walls(body, i, u, [&](Vec3f normal, float gap, Finish finish, bool is_ground) {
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
        v = fused_add(v, sliding, -minimum(finish.friction * impulse / speed, 1.0f));
    });
    return v;
  }

  /// Null for a point that no pin has.
  TRILUME_INLINE const PinPose* pin_of(const BodyView& body, Index i) const {
    if (pins.empty()) return nullptr;
    const std::uint16_t pin = body.traits[i].pin;
    return pin == Traits::none ? nullptr : &pins[pin];
  }

  /// `held` along the axes that a pin holds, and `free` along the others.
  TRILUME_INLINE static Vec3f by_axis(const PinPose& pin, Vec3f held, Vec3f free) {
    return {pin.holds(0) ? held.x : free.x, pin.holds(1) ? held.y : free.y,
            pin.holds(2) ? held.z : free.z};
  }

  /// From `u` to where the pin will have the point.
  TRILUME_INLINE static Vec3f way_to(const PinPose& pin, const BodyView& body, Index i, Vec3f u) {
    const Vec3f start = body.start[i].position;
    return pin.move.point(start) + (start - body.rest[i].position) - u;
  }
};

}  // namespace trilume::softbody
