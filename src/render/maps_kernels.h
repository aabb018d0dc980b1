#pragma once

#include "core/kernel.h"
#include "render/lens.h"
#include "render/surface.h"
#include "spatial/pixel_tiles.h"

namespace trilume {

/// A map that is not wanted is empty.
template <class SceneView>
struct DrawMaps {
  static constexpr int block_size = PixelTiles::tile_pixels;
  static constexpr Index grain = 512;

  SceneView scene;
  SurfacesView surfaces;
  Lens lens;
  std::uint32_t width;
  std::uint32_t height;
  PixelTiles tiles;
  bool smooth_normals;
  Span<float> depth;
  Span<float> normals;
  Span<std::int32_t> ids;

  TRILUME_INLINE void operator()(Index i) const {
    const auto [x, y] = tiles.pixel(i);
    if (x >= width || y >= height) return;
    const Index pixel = Index{y} * width + x;
    const Ray ray = lens.ray_through(static_cast<float>(x), static_cast<float>(y));
    const Hit hit = closest_hit(scene, ray);
    if (!depth.empty()) depth[pixel] = hit.t;
    if (!ids.empty()) {
      ids[2 * pixel] = hit.instance;
      ids[2 * pixel + 1] = hit.triangle;
    }
    if (normals.empty()) return;
    Vec3f normal{};
    if (hit.found()) {
      const SurfacePoint point = surfaces.at(ray, hit);
      // Near a silhouette a smooth normal can lean away from the camera.
      const bool smooth = smooth_normals && dot(point.smooth_normal, ray.direction) < 0;
      normal = (smooth ? point.smooth_normal : point.face_normal) + Vec3f{};
    }
    for (int axis = 0; axis < 3; ++axis) normals[3 * pixel + axis] = normal[axis];
  }
};
TRILUME_KERNEL(DrawMaps<MeshView>);
TRILUME_KERNEL(DrawMaps<InstancesView>);

}  // namespace trilume
