#pragma once

// The geometry at a hit: its position, geometric normal and shading normal.

#include <cstdint>
#include <vector>

#include "core/span.h"
#include "mesh/corners.h"
#include "spatial/ray/traverse.h"

namespace trilume {

struct MeshSurface {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  /// When `normal_triangles` is empty, there are three normals for each triangle, or none for flat
  /// shading.
  Span<const Vec3f> normals;
  Span<const Vec3i> normal_triangles;

  /// Returns zero for a corner that has no normal.
  TRILUME_INLINE Vec3f corner_normal(Index triangle, int corner) const {
    if (normals.empty()) return {};
    if (normal_triangles.empty()) return normals[3 * triangle + corner];
    const std::int32_t index = normal_triangles[triangle][corner];
    return index < 0 ? Vec3f{} : normals[index];
  }
};

/// A hit's geometry, in the scene's coordinates. Both normals have unit length, and face the ray's
/// origin.
struct SurfacePoint {
  Vec3f position;
  Vec3f face_normal;
  Vec3f smooth_normal;
  /// The origin for shadow and occlusion rays, offset so that they do not hit their own surface.
  Vec3f lifted;
};

struct SurfacesView {
  Span<const MeshSurface> meshes;
  Span<const Placement> placements;

  /// Transforms a normal into the scene, by the inverse transpose.
  TRILUME_INLINE static Vec3f normal_to_scene(const Placement& placement, Vec3f normal) {
    return safely_normalized(placement.to_mesh.transposed_vector(normal));
  }

  TRILUME_INLINE Vec3f face_normal(const Ray& ray, const Hit& hit) const {
    const Placement& placement = placements[hit.instance];
    const MeshSurface& mesh = meshes[placement.mesh];
    const Corners<double> exact = corners_of<double>(mesh.positions, mesh.triangles[hit.triangle]);
    const Vec3f face = normal_to_scene(placement, cast<float>(normalized(exact.area_vector())));
    if (face == Vec3f{}) return -normalized(ray.direction);
    return dot(face, ray.direction) > 0 ? -face : face;
  }

  TRILUME_INLINE SurfacePoint at(const Ray& ray, const Hit& hit) const {
    const Placement& placement = placements[hit.instance];
    const MeshSurface& mesh = meshes[placement.mesh];
    const Corners<float> local = corners_of<float>(mesh.positions, mesh.triangles[hit.triangle]);
    const Vec3f weights{1 - hit.uv.x - hit.uv.y, hit.uv.x, hit.uv.y};
    const Vec3f local_point =
        local.a + (local.b - local.a) * weights.y + (local.c - local.a) * weights.z;
    const Vec3f face = face_normal(ray, hit);

    // Lifting the point onto its corners' tangent planes keeps flat triangles from shadowing the
    // smooth surface that they stand for (Hanika 2021, "Hacking the Shadow Terminator").
    Vec3f smooth{};
    Vec3f lift{};
    float size = max_component(absolute(placement.to_scene.offset));
    TRILUME_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Vec3f corner = k == 0 ? local.a : k == 1 ? local.b : local.c;
      Vec3f normal = normal_to_scene(placement, mesh.corner_normal(hit.triangle, k));
      if (normal == Vec3f{}) normal = face;
      if (dot(normal, face) < 0) normal = -normal;
      smooth += normal * weights[k];
      const float depth = dot(placement.to_scene.vector(corner - local_point), normal);
      lift += normal * (weights[k] * maximum(depth, 0.0f));
      size = maximum(size, max_component(absolute(placement.to_scene.vector(corner))));
    }
    smooth = normalized(smooth);
    const Vec3f position = placement.to_scene.point(local_point);
    return {.position = position,
            .face_normal = face,
            .smooth_normal = smooth == Vec3f{} ? face : smooth,
            .lifted = position + lift + face * (size * 0x1p-20f)};
  }
};

/// Owns what a `SurfacesView` points to, apart from the scene.
class Surfaces {
 public:
  /// With `smooth`, meshes that have no normals of their own are given some.
  Surfaces(Context& context, const Scene& scene, bool smooth);

  SurfacesView view(const Scene& scene) const;

 private:
  std::vector<Buffer<Vec3f>> normals_;
  Buffer<MeshSurface> meshes_;
};

}  // namespace trilume
