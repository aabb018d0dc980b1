#pragma once

// The fast winding number (Barill et al. 2018, "Fast Winding Numbers for Soups and Clouds"). The
// generalised winding number of a point q is the sum of the triangles' signed solid angles, divided
// by 4 pi. Near triangles are summed exactly. All those under a far BVH node count through two
// terms of a Taylor series about its centre p. With r = p - q, their solid angle is
//
//     r . A / |r|^3 + trace(M) / |r|^3 - 3 r^T M r / |r|^5,
//
// where A is the sum of area * normal, and M is the sum of area * (centroid - p) normal^T.

#include <vector>

#include "trilume/core/buffer.h"

#include "core/math/portable_math.h"
#include "spatial/ray/ray.h"
#include "spatial/scene_view.h"
#include "spatial/sign/query_point.h"

namespace trilume {

/// The moments of the triangles under a node, with lengths in units of `radius`.
struct alignas(16) Moment {
  /// The centre and radius of a bounding sphere of the triangles.
  Vec3f center;
  float radius;
  /// The dipole A: the sum of area times normal.
  Vec3f area;
  /// The rows of M: the sums of area times normal, weighted by the x, y and z of each triangle's
  /// centroid relative to `center`.
  Vec3f area_by[3];
};

/// A scene's cached moments. Each buffer is empty until it is needed.
struct SceneMoments {
  struct TopLevel {
    /// One moment for each node of the top-level BVH, and a pointer to each mesh's moments.
    Buffer<Moment> moments;
    Buffer<const Moment*> mesh_starts;
  };

  /// For each mesh, one moment for each node of its BVH.
  std::vector<std::unique_ptr<Buffer<Moment>>> meshes;
  std::unique_ptr<TopLevel> top_level;
};

struct MomentsView {
  /// The moments of the view's outermost BVH.
  const Moment* top;
  const Moment* const* meshes;
};

/// Computes the moments that the scene still lacks, and returns a view of them all.
MomentsView prepare_moments(Context& context, const Scene& scene);

namespace detail {

/// A `shape` is the linear map from a BVH's vectors to the scene's, scaled so that it lengthens
/// none. This is the identity.
struct IdentityMap {
  template <class Real>
  TRILUME_INLINE Vec3<Real> vector(Vec3<Real> v) const {
    return v;
  }
  TRILUME_INLINE IdentityMap widened() const { return {}; }
  TRILUME_INLINE Vec3f transposed_vector(Vec3f v) const { return v; }
};

/// The tangent of half a triangle's solid angle, as a fraction (Van Oosterom and Strackee 1983,
/// "The Solid Angle of a Plane Triangle"). For corners a, b and c relative to the point, it is
///
///     a . (b x c) / (|a| |b| |c| + (a . b) |c| + (b . c) |a| + (c . a) |b|).
struct HalfAngle {
  float numerator;
  float denominator;
  /// |a| |b| |c|, the magnitude of the terms that both were summed from.
  float size;
};

template <class Real, class Shape>
TRILUME_INLINE HalfAngle half_angle(const Corners<Real>& triangle, Vec3<Real> point, Real scale,
                                    const Shape& shape) {
  const auto seen = [&](Vec3<Real> to, Vec3<Real> from) {
    return shape.vector((to - from) * scale);
  };
  const Vec3<Real> a = seen(triangle.a, point);
  const Vec3<Real> b = seen(triangle.b, point);
  const Vec3<Real> c = seen(triangle.c, point);
  // The triple product is taken with the edges, which cancel less.
  const Real numerator = dot(a, cross(seen(triangle.b, triangle.a), seen(triangle.c, triangle.a)));
  const Vec3<Real> lengths{length(a), length(b), length(c)};
  const Real size = lengths.x * lengths.y * lengths.z;
  const Real denominator =
      size + dot(a, b) * lengths.z + dot(b, c) * lengths.x + dot(c, a) * lengths.y;
  return {static_cast<float>(numerator), static_cast<float>(denominator), static_cast<float>(size)};
}

/// Returns a triangle's signed solid angle, which is positive when seen from behind.
template <class Shape>
TRILUME_INLINE float solid_angle(const Corners<float>& triangle, Vec3f point, const Shape& shape) {
  const Corners<float> from{triangle.a - point, triangle.b - point, triangle.c - point};
  const float scale = unit_scale(
      max_component(maximum(absolute(from.a), maximum(absolute(from.b), absolute(from.c)))));
  HalfAngle half = half_angle(triangle, point, scale, shape);
  // Beside a long edge both sums cancel, beyond what float32 can follow.
  if (std::fabs(half.numerator) + std::fabs(half.denominator) < 0x1p-6f * half.size)
    half = half_angle(triangle.widened(), cast<double>(point), double{scale}, shape.widened());
  if (half.numerator == 0) return 0;
  const auto angle = portable_atan2<float>(std::fabs(half.numerator), half.denominator);
  return 2 * std::copysign(angle, half.numerator);
}

template <class Shape>
TRILUME_INLINE float solid_angle(const BvhTriangle& triangle, Vec3f point, const Shape& shape) {
  float sum = 0;
  triangle.piece.cover(triangle.corners,
                       [&](const Corners<float>& part) { sum += solid_angle(part, point, shape); });
  return sum;
}

/// If a node is far, adds the series for its solid angle, divided by the determinant of `shape`,
/// and returns true.
template <class Shape>
TRILUME_INLINE bool add_if_far(const Moment& moment, Vec3f point, float far_radii,
                               const Shape& shape, float& sum) {
  const Vec3f offset = moment.center - point;
  const float scale = unit_scale(max_component(absolute(offset)));
  const Vec3f seen = shape.vector(offset * scale);
  const float distance = length(seen);
  const float radius = moment.radius * scale;
  if (!(distance > far_radii * radius)) return false;
  const float per_distance = 1 / distance;
  const float size = radius * per_distance;
  const Vec3f toward = offset * (scale * per_distance);
  const Vec3f slope = shape.transposed_vector(seen * per_distance);
  const Vec3f turned{dot(moment.area_by[0], toward), dot(moment.area_by[1], toward),
                     dot(moment.area_by[2], toward)};
  const float trace = moment.area_by[0].x + moment.area_by[1].y + moment.area_by[2].z;
  sum += size * size * (dot(toward, moment.area) + size * (trace - 3 * dot(slope, turned)));
  return true;
}

/// `near_item(item)` gives the solid angle of an item. `volume` is the determinant of `shape`.
template <class Shape, class NearItem>
TRILUME_INLINE float sum_solid_angles(const WideNode* nodes, const Moment* moments, Vec3f point,
                                      float far_radii, const Shape& shape, float volume,
                                      const NearItem& near_item) {
  struct Range {
    std::uint32_t next;
    std::uint32_t end;
  };
  Range stack[max_bvh_depth + 1];
  int depth = 0;
  Range range{0, 1};
  float far = 0;
  float near = 0;
  while (true) {
    while (range.next < range.end && add_if_far(moments[range.next], point, far_radii, shape, far))
      ++range.next;
    if (range.next == range.end) {
      if (depth == 0) return far * volume + near;
      range = stack[--depth];
      continue;
    }
    const WideNode& node = nodes[range.next++];
    for (PendingItems items = PendingItems::of(node, node.contents); !items.empty();)
      near += near_item(items.take());
    if (range.next < range.end) stack[depth++] = range;
    range = {node.first_child, node.first_child + count_bits(node.child_slots())};
  }
}

}  // namespace detail

constexpr float whole_solid_angle = 12.566370614f;

/// Returns the winding number that `number_at(far_radii)` gives, finely enough to compare its
/// magnitude with a half. A rough one, good to a few hundredths, settles most points.
template <class NumberAt>
TRILUME_INLINE float settled_winding_number(const NumberAt& number_at) {
  float number = 0.5f;
  TRILUME_NO_UNROLL
  for (int pass = 0; pass < 2 && std::fabs(std::fabs(number) - 0.5f) < 0.15f; ++pass)
    number = number_at(pass == 0 ? 2.0f : 8.0f);
  return number;
}

/// `point` is relative to the scene's origin, and within reach. A node is far when its centre is
/// more than `far_radii` away, and the error falls as the square of that.
TRILUME_INLINE float winding_number(const MeshView& scene, const MomentsView& moments, Vec3f point,
                                    float far_radii) {
  const detail::IdentityMap shape;
  return detail::sum_solid_angles(scene.nodes, moments.top, point, far_radii, shape, 1,
                                  [&](std::uint32_t item) {
                                    return detail::solid_angle(scene.triangle(item), point, shape);
                                  }) /
         whole_solid_angle;
}

/// The same over a two-level BVH. The outside of a mirrored instance stays outside.
template <class Real>
TRILUME_INLINE float winding_number(const InstancesView& scene, const MomentsView& moments,
                                    Vec3<Real> point, float far_radii) {
  const auto of_instance = [&](std::uint32_t item) {
    const Placement& placement = scene.placements[scene.instances[item]];
    const Affine<float>& m = placement.to_scene;
    const Affine<float> shape{m.x / placement.most_stretch, m.y / placement.most_stretch,
                              m.z / placement.most_stretch};
    const float volume = dot(shape.x, cross(shape.y, shape.z));
    const Vec3f local = point_in_mesh(scene, scene.instances[item], point);
    if (!is_within_reach(local)) return 0.0f;
    return detail::sum_solid_angles(placement.bvh.nodes, moments.meshes[placement.mesh], local,
                                    far_radii, shape, std::fabs(volume), [&](std::uint32_t k) {
                                      const float angle = detail::solid_angle(
                                          placement.bvh.triangle(k), local, shape);
                                      return volume < 0 ? -angle : angle;
                                    });
  };
  return detail::sum_solid_angles(scene.nodes, moments.top, cast<float>(point), far_radii,
                                  detail::IdentityMap{}, 1, of_instance) /
         whole_solid_angle;
}

}  // namespace trilume
