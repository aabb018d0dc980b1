#pragma once

#include "render/lens.h"
#include "render/surface.h"
#include "spatial/ray_batch.h"

namespace trilume {

/// The ray through the centre of each pixel.
struct PixelRays {
  Lens lens;
  std::uint32_t width;
  std::uint32_t height;
  PixelTiles tiles;

  TRILUME_INLINE Index place(Index i) const {
    const auto [x, y] = tiles.pixel(i);
    return x < width && y < height ? Index{y} * width + x : -1;
  }
  TRILUME_INLINE Ray ray(Index pixel) const {
    const std::uint32_t x = static_cast<std::uint32_t>(pixel) % width;
    const std::uint32_t y = static_cast<std::uint32_t>(pixel) / width;
    return lens.ray_through(static_cast<float>(x), static_cast<float>(y));
  }
};

/// A map that is not wanted is empty.
struct MapArrays {
  using Tally = ClosestTally;
  PixelRays rays;
  SurfacesView surfaces;
  bool smooth_normals;
  Span<float> depth;
  Span<float> normals;
  Span<std::int32_t> ids;

  TRILUME_INLINE void store(Index pixel, const Hit& hit) const {
    if (!depth.empty()) depth[pixel] = hit.t;
    if (!ids.empty()) {
      ids[2 * pixel] = hit.instance;
      ids[2 * pixel + 1] = hit.triangle;
    }
    if (normals.empty()) return;
    const Vec3f normal = hit.found() ? normal_at(rays.ray(pixel), hit) + Vec3f{} : Vec3f{};
    for (int axis = 0; axis < 3; ++axis) normals[3 * pixel + axis] = normal[axis];
  }

  TRILUME_INLINE Vec3f normal_at(const Ray& ray, const Hit& hit) const {
    if (!smooth_normals) return surfaces.face_normal(ray, hit);
    const SurfacePoint point = surfaces.at(ray, hit);
    // Near a silhouette a smooth normal can lean away from the camera.
    return dot(point.smooth_normal, ray.direction) < 0 ? point.smooth_normal : point.face_normal;
  }
};
TRILUME_KERNEL(RayBatch<MeshView, PixelRays, MapArrays>);
TRILUME_KERNEL(RayBatch<InstancesView, PixelRays, MapArrays>);

}  // namespace trilume
