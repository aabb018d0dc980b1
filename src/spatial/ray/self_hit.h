#pragma once

// Tells whether a ray starts on a triangle that it hits, which is a self-intersection. It does if
// its origin lies in the triangle's plane, to within rounding. A bound on t would not serve: at a
// grazing angle, a ray that starts one rounding step behind a surface meets it far away.

#include "spatial/ray/ray.h"
#include "spatial/scene_view.h"

namespace trilume {

class SelfHitTest {
 public:
  /// `size` is the largest coordinate of the surfaces round the origin. `origin_error` is how far
  /// the caller's number format may have moved the origin along each axis, where that is more than
  /// float32's rounding at this size.
  TRILUME_INLINE SelfHitTest(float size, Vec3f origin_error)
      : size_(size),
        origin_error_(origin_error),
        least_reach_(4 * (tolerance * size + origin_error.x + origin_error.y + origin_error.z)) {}

  /// Only a triangle that has a corner before this t needs the test. That takes in the one that
  /// the ray starts on at any angle, and the neighbours that it skims.
  TRILUME_INLINE float t_reach(Vec3f origin, Vec3f direction) const {
    const float reach = minimum(size_ * 0x1p-8f, max_component(absolute(origin)) * 0x1p-5f);
    return (reach + least_reach_) * unit_scale(max_component(absolute(direction)));
  }

  TRILUME_INLINE bool starts_on(const MeshView& bvh, const TriangleHit& hit) const {
    const Plane plane = plane_of(bvh, hit);
    return is_within_rounding(plane.height, plane.normal, plane.magnitude);
  }
  TRILUME_INLINE bool starts_on(const InstancesView& scene, const TriangleHit& hit) const {
    const Placement& placement = scene.placements[hit.instance];
    return starts_on(placement, max_component(absolute(placement.to_scene.offset)), hit);
  }
  /// `offset` is the largest coordinate of the translation, where its rounding counts.
  TRILUME_INLINE bool starts_on(const Placement& placement, float offset,
                                const TriangleHit& hit) const {
    const Plane plane = plane_of(placement.bvh, hit);
    const float stretch = placement.most_stretch;
    return is_within_rounding(plane.height * stretch,
                              placement.to_mesh.transposed_vector(plane.normal) * stretch,
                              maximum(plane.magnitude * stretch, offset));
  }

 private:
  /// This fraction of a coordinate is 12 to 24 of float32's steps. It covers a hit that was found
  /// from several times the scene's size away, and then computed as `origin + t * direction`.
  static constexpr float tolerance = 0x1.8p-20f;

  /// A triangle's plane, in the coordinates of its mesh.
  struct Plane {
    /// The normal's largest component is about 1.
    Vec3f normal;
    /// The origin's distance from the plane, times the normal's length.
    float height;
    /// The largest coordinate of the corners and the origin.
    float magnitude;
  };

  TRILUME_INLINE static Plane plane_of(const MeshView& bvh, const TriangleHit& hit) {
    const auto size_of = [](Vec3f v) { return max_component(absolute(v)); };
    const auto rescaled = [&](Vec3f v) { return v * unit_scale(size_of(v)); };
    // Kahan's a b - c d does not cancel, so that a sliver's plane still passes through its corners.
    const auto determinant = [](float a, float b, float c, float d) {
      const float product = c * d;
      return std::fma(a, b, -product) + std::fma(-c, d, product);
    };
    const auto [a, b, c] = bvh.triangle(hit.item).corners;
    const float magnitude =
        maximum(maximum(size_of(a), size_of(b)), maximum(size_of(c), size_of(hit.origin)));
    const Vec3f e = rescaled(b - a);
    const Vec3f f = rescaled(c - a);
    Vec3f normal{determinant(e.y, f.z, e.z, f.y), determinant(e.z, f.x, e.x, f.z),
                 determinant(e.x, f.y, e.y, f.x)};
    Vec3f way = a - hit.origin;
    // A triangle with no area has no plane, so the distance to the hit stands in.
    if (normal == Vec3f{}) normal = way = way + (b - a) * hit.uv.x + (c - a) * hit.uv.y;
    normal = rescaled(normal);
    return {normal, std::fabs(fused_dot(normal, way)), magnitude};
  }

  TRILUME_INLINE bool is_within_rounding(float height, Vec3f normal, float magnitude) const {
    // An earlier hit has the rounding errors of its ray, however near zero it lies. The scene's
    // size stands for those, within a limit that keeps the fine parts of a large scene.
    const float margin = tolerance * minimum(size_, 8 * magnitude);
    const float scale = unit_scale(margin);
    const float excess = (height - fused_dot(absolute(normal), origin_error_)) * scale;
    return excess <= 0 ||
           excess * excess <= margin * scale * (margin * scale) * fused_dot(normal, normal);
  }

  float size_;
  Vec3f origin_error_;
  float least_reach_;
};

}  // namespace trilume
