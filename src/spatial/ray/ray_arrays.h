#pragma once

// The caller's `BasicRays`, as kernels see them.

#include "spatial/point/point_batch.h"
#include "spatial/ray/exact_traversal.h"
#include "spatial/ray/ray_batch.h"
#include "spatial/ray/self_hit.h"

namespace trilume {

/// Whether a `t_min` is `past_own_surface`.
TRILUME_INLINE bool skips_own_surface(float t_min) {
  return bit_cast<std::uint32_t>(t_min) == 0x80000000U;
}

/// The rays that float32 can trace as they are given.
struct PlainRange {
  /// The origin is within `max_offset` of `center` along each axis.
  Vec3f center;
  float max_offset;
  /// The direction's largest component is within these, so that t neither overflows nor underflows.
  float shortest;
  float longest;

  TRILUME_INLINE bool holds(const Ray& ray) const {
    const float size = max_component(absolute(ray.direction));
    return max_component(absolute(ray.origin - center)) <= max_offset && size >= shortest &&
           size <= longest;
  }
};

struct RayArrays {
  PointArray origins;
  /// One of these two is empty.
  Span<const Vec3f> directions;
  Span<const Vec3d> directions64;
  Span<const Vec3f> direction_residuals;
  Index count;
  float t_min;
  float t_max;
  Span<const Vec2f> intervals;
  Span<const std::int32_t> skip_triangles;
  Span<const std::int32_t> skip_instances;
  /// The picture's width, or 0 when the rays are not a picture.
  std::uint32_t width;
  PixelTiles tiles;
  /// The scene's bounding sphere, relative to its origin.
  ExactSphere sphere;
  PlainRange plain;
  /// An origin that is farther than this from `plain.center` along an axis is on no surface.
  Vec3f surface_extent;
  SelfHitTest self_hit;
  /// The scene's origin, and the relative error of an origin in the caller's number format.
  Vec3d scene_origin;
  double origin_rounding;

  TRILUME_INLINE Index place(Index i) const {
    if (width == 0) return i;
    const Vec2<std::uint32_t> pixel = tiles.pixel(i);
    i = Index{pixel.y} * width + pixel.x;
    return pixel.x < width && i < count ? i : -1;
  }

  /// Returns ray i, ready for traversal. A negative `t_min` stands for `past_own_surface`, and its
  /// magnitude is the `SelfHitTest::t_reach`, so that the rule takes no more of the GPU's
  /// registers.
  TRILUME_INLINE Ray ray(Index i, CallerT& caller_t) const {
    Ray ray = rounded(i);
    caller_t.is_advanced = false;
    bool skips = skips_own_surface(ray.t_min);
    if (!plain.holds(ray)) {
      const AdvancedRay near = advanced(i);
      const ExactRay exact = with_interval(near, ray);
      ray.origin = cast<float>(exact.origin);
      ray.direction = cast<float>(exact.direction);
      ray.t_min = rounded_up(exact.t_min);
      ray.t_max = exact.t_max >= 0 ? rounded_down(exact.t_max) : -1;
      caller_t = {true, near};
      skips = skips && near.advance == 0;
    }
    if (skips) {
      const bool is_near = max_component(absolute(ray.origin - plain.center) - surface_extent) <= 0;
      ray.t_min = is_near ? -self_hit.t_reach(ray.origin, ray.direction) : 0;
    }
    return ray;
  }

  /// Whether a hit of a ray that has this `t_min` is on the surface that it starts on.
  template <class SceneView>
  TRILUME_INLINE bool is_self_hit(const SceneView& scene, float own_t_min,
                                  const TriangleHit& hit) const {
    return own_t_min < 0 && hit.has_corner_before(-own_t_min) &&
           (hit.t < 0 || self_hit.starts_on(scene, hit));
  }

  /// Calls `visit(hit, t)` for each hit of ray i, where `hit.t` is the caller's. `t` is finer, and
  /// serves for ordering. `visit` may lower `t_limit` to it, or return true to stop.
  template <class Visit>
  TRILUME_INLINE void visit_exactly(const ExactView& scene, Index i, double& t_limit,
                                    const Visit& visit) const {
    const Ray given = rounded(i);
    const AdvancedRay near = advanced(i);
    const ExactRay ray = with_interval(near, given);
    const bool skips = skips_own_surface(given.t_min) && near.advance == 0;
    t_limit = ray.t_max;
    visit_exact_hits(scene, ray, t_limit, [&](TriangleHit hit, double t) {
      if (hit.triangle == given.skip_triangle && hit.instance == given.skip_instance) return false;
      if (skips && is_exact_self_hit(scene, ray, hit)) return false;
      hit.t = static_cast<float>(near.given_t(t));
      return visit(hit, t);
    });
  }

 private:
  /// Returns ray i, advanced to the scene.
  TRILUME_INLINE AdvancedRay advanced(Index i) const {
    Vec3d direction = directions64.empty() ? cast<double>(directions[i]) : directions64[i];
    if (!direction_residuals.empty()) direction += cast<double>(direction_residuals[i]);
    return {{origins.exact(i), direction}, sphere};
  }

  TRILUME_INLINE Ray rounded(Index i) const {
    Ray ray{origins.rounded(i), directions64.empty() ? directions[i] : cast<float>(directions64[i]),
            t_min, t_max};
    if (!intervals.empty()) {
      // These comparisons keep a NaN, which makes the ray miss. A ray's own t_min is an explicit
      // one, unless both it and the batch's are `past_own_surface`.
      const Vec2f own = intervals[i];
      if (!skips_own_surface(own.x)) ray.t_min = (own.x < t_min ? t_min : own.x) + 0.0f;
      ray.t_max = own.y > t_max ? t_max : own.y;
    }
    if (!skip_triangles.empty()) ray.skip_triangle = skip_triangles[i];
    if (!skip_instances.empty()) ray.skip_instance = skip_instances[i];
    return ray;
  }

  /// Gives an advanced ray the interval of the `given` one. A hit whose t rounds to an end of that
  /// still counts, unless float32's step there is a noticeable part of the scene.
  TRILUME_INLINE ExactRay with_interval(const AdvancedRay& near, const Ray& given) const {
    const auto half_step = [&](double t) {
      return minimum(power_of_two_below(t) * 0x1.ffffp-25, 0x1p-12 * near.scale);
    };
    const double first = near.own_t(given.t_min - half_step(given.t_min * (1 - 0x1p-25)));
    const double last = near.own_t(given.t_max + half_step(given.t_max));
    return {near.origin, near.direction, first > 0 ? first : 0,
            given.t_min <= given.t_max ? last : -1};
  }

  /// A far instance keeps its own detail, so there the test is relative to the instance.
  TRILUME_INLINE bool is_exact_self_hit(const ExactView& scene, const ExactRay& ray,
                                        const TriangleHit& hit) const {
    const InstanceFrame& frame = scene.frames[hit.instance];
    const Placement& placement = scene.placements[hit.instance];
    SelfHitTest test = self_hit;
    Vec3d origin = ray.origin;
    float offset = max_component(absolute(placement.to_scene.offset));
    if (frame.is_far) {
      const double size = max_component(absolute(frame.sphere.center)) + frame.sphere.radius;
      const Vec3d error = (absolute(scene_origin) + absolute(origin)) * origin_rounding;
      test = {static_cast<float>(size), cast<float>(error)};
      origin = origin - frame.offset;
      offset = 0;
    }
    return hit.has_corner_before(test.t_reach(cast<float>(origin), cast<float>(ray.direction))) &&
           test.starts_on(placement, offset, hit);
  }
};

}  // namespace trilume
