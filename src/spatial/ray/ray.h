#pragma once

// A ray, a hit, and the precomputed form of a ray that the intersection tests take.
//
// The triangle test alone decides what is hit. It is exact for a triangle whose corners have moved
// by a few rounding errors, and a shared corner moves alike in all its triangles, so no ray slips
// between them (Woop, Benthin and Wald 2013). The box test pads by more than those errors. A hit
// therefore never depends on the BVH, and the two devices agree although their BVHs differ.

#include <cmath>
#include <cstdint>

#include "trilume/spatial/scene.h"

#include "core/math/bits.h"

namespace trilume {

/// `origin + t * direction`, relative to the scene's origin. Nothing behind the origin is sure to
/// be found, even if `t_min` is negative.
struct Ray {
  Vec3f origin;
  Vec3f direction;
  float t_min = 0;
  float t_max = INFINITY;
  /// A triangle that the ray ignores, which prevents self-intersection; -1 for none.
  std::int32_t skip_triangle = -1;
  std::int32_t skip_instance = 0;
  /// A hint for a `HintedView`: the instance that the ray starts at, or -1.
  std::int32_t home = -1;
};

struct Hit {
  float t = INFINITY;
  std::int32_t triangle = -1;
  std::int32_t instance = -1;
  /// The barycentric coordinates: the weights of the second and third corner.
  Vec2f uv{};
  /// 1 where the ray leaves through the triangle's front, and -1 where it enters. On an edge or a
  /// vertex it is 0, except for the triangles that a ray just beside this one would hit.
  std::int32_t crossing = 0;

  TRILUME_INLINE bool found() const { return triangle >= 0; }
};

/// A hit as the triangle test reports it, with what the test for self-intersection needs.
struct TriangleHit : Hit {
  /// The item of the bottom-level BVH.
  std::uint32_t item = 0;
  /// Along the ray's major axis, the least distance ahead to a corner, and the distance that the
  /// ray covers in a unit of t.
  float corner_ahead = 0;
  float speed = 1;
  /// The ray's origin, in the coordinates of the mesh.
  Vec3f origin{};

  /// Whether the ray comes level with a corner before `t_limit`.
  TRILUME_INLINE bool has_corner_before(float t_limit) const {
    return corner_ahead < t_limit * speed;
  }
};

/// The order of hits: by t, then instance, then triangle.
TRILUME_INLINE bool comes_before(const Hit& a, const Hit& b) {
  if (a.t != b.t) return a.t < b.t;
  // As unsigned numbers, the -1 of a miss comes last.
  const auto instance = [](const Hit& hit) { return static_cast<std::uint32_t>(hit.instance); };
  return a.instance != b.instance ? instance(a) < instance(b) : a.triangle < b.triangle;
}

/// Whether no coordinate exceeds `max_scene_coordinate` in magnitude. It is false for NaN too.
template <class Real>
TRILUME_INLINE bool is_within_reach(Vec3<Real> point) {
  constexpr auto limit = static_cast<Real>(max_scene_coordinate);
  const Vec3<Real> size = absolute(point);
  return size.x <= limit && size.y <= limit && size.z <= limit;
}

/// The largest coordinate of a ray's origin, which leaves room round the largest scene.
constexpr float max_ray_coordinate = 8 * max_scene_coordinate;

TRILUME_INLINE bool can_hit(Vec3f origin, Vec3f direction) {
  const Vec3f size = absolute(origin);
  return size.x <= max_ray_coordinate && size.y <= max_ray_coordinate &&
         size.z <= max_ray_coordinate && is_finite(direction) && !(direction == Vec3f{});
}

/// Returns the exponent field of the largest power of two up to `size`, clamped so that both the
/// power and its reciprocal are normal floats.
TRILUME_INLINE std::uint32_t invertible_exponent(float size) {
  return minimum(maximum(bit_cast<std::uint32_t>(size) >> 23, 1U), 253U);
}

/// The power of two that brings `size` near 1.
TRILUME_INLINE float unit_scale(float size) {
  return bit_cast<float>((254 - invertible_exponent(size)) << 23);
}

/// What the intersection tests precompute for a ray. `can_hit` must hold for it.
struct PreparedRay {
  Vec3f origin;
  /// Multiplying a t by this gives the t along the scaled direction.
  float t_scale;
  /// The reciprocal of the scaled direction, which is the direction times a power of two that
  /// brings its length near 1. Components that are almost zero are first replaced by a tiny value.
  Vec3f inverse;
  float major_component;
  /// The shear of the watertight test: the direction's other two components divided by the major
  /// one.
  Vec2f shear;
  /// Bit k is set when the direction is negative along axis k.
  std::uint32_t octant;
  int major_axis;

  PreparedRay() = default;
  TRILUME_INLINE PreparedRay(Vec3f from, Vec3f direction) : origin(from) {
    const Vec3f size = absolute(direction);
    const float largest = max_component(size);
    major_axis = static_cast<int>(size.x != largest) << static_cast<int>(size.y != largest);
    major_component = major_last(direction).z;
    t_scale = bit_cast<float>(invertible_exponent(largest) << 23);
    const Vec3f scaled = direction * unit_scale(largest);
    const auto invert = [](float d) { return 1 / (std::fabs(d) > 0x1p-50f ? d : 0x1p-50f); };
    inverse = {invert(scaled.x), invert(scaled.y), invert(scaled.z)};
    octant = (inverse.x < 0 ? 1U : 0U) | (inverse.y < 0 ? 2U : 0U) | (inverse.z < 0 ? 4U : 0U);
    const Vec3f turned = major_last(scaled);
    const float per_major = major_last(inverse).z;
    shear = {turned.x * per_major, turned.y * per_major};
  }

  TRILUME_INLINE Vec3f major_last(Vec3f v) const {
#ifdef __CUDA_ARCH__
    return {major_axis == 0 ? v.y : v.x, major_axis == 2 ? v.y : v.z, v[major_axis]};
#else
    // A CPU would branch on those choices, and mispredict.
    const float parts[3] = {v.x, v.y, v.z};
    return {parts[major_axis == 0], parts[1 + (major_axis != 2)], parts[major_axis]};
#endif
  }

  /// Whether the ray runs along z in a right-handed frame, after `project`.
  TRILUME_INLINE bool keeps_handedness() const {
    return (major_component > 0) != (major_axis == 1);
  }

  /// Translates, permutes and shears a point into ray space, where the ray runs from the origin
  /// along z.
  TRILUME_INLINE Vec3f project(Vec3f point) const {
    const Vec3f p = major_last(point - origin);
    return {std::fma(-shear.x, p.z, p.x), std::fma(-shear.y, p.z, p.y), p.z};
  }
};

}  // namespace trilume
