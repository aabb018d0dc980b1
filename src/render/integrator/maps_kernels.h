#pragma once

#include "render/camera/camera_rays.h"
#include "render/integrator/surface.h"
#include "render/material/material.h"
#include "spatial/ray/ray_tiles.h"

namespace trilume {

/// The ray through the centre of each pixel.
struct PixelRays {
  CameraRays camera;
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
    return camera.through(static_cast<float>(x), static_cast<float>(y));
  }
};

/// Stores each hit in the depth, normal and ID maps. A map that is not wanted is empty.
struct MapArrays {
  using HitCollector = ClosestHitCollector;
  PixelRays rays;
  SurfacesView surfaces;
  bool smooth_normals;
  Span<float> depth;
  Span<float> normals;
  Span<std::int32_t> ids;

  TRILUME_INLINE void store(Index pixel, const Hit& hit) const {
    if (!depth.empty()) depth[pixel] = rays.camera.depth_at(hit.t);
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
TRILUME_TILES(RayBatch<MeshView, PixelRays, MapArrays>);
TRILUME_TILES(RayBatch<InstancesView, PixelRays, MapArrays>);

/// Traces the maps of a scene with cut-outs: each ray passes through whatever is fully transparent.
template <class SceneView>
struct TraceMapsThroughHoles {
  static constexpr int block_size = PixelTiles::tile_pixels;
  static constexpr Index grain = 1024;

  SceneView scene;
  MaterialsView materials;
  MapArrays maps;

  TRILUME_INLINE void operator()(Index i) const {
    const Index pixel = maps.rays.place(i);
    if (pixel < 0) return;
    const Ray ray = maps.rays.ray(pixel);
    auto nearest = collector_for<ClosestHitCollector>(ray);
    visit_hits(scene, ray, nearest.t_max(), [&](const Hit& hit) {
      return comes_before(hit, nearest.best) &&
             materials.at(ray, RayDifferentials{}, hit).opacity > 0 && nearest.add(hit);
    });
    maps.store(pixel, nearest.result());
  }
};
TRILUME_KERNEL(TraceMapsThroughHoles<MeshView>);
TRILUME_KERNEL(TraceMapsThroughHoles<InstancesView>);

/// Counts the pixels of a view that are not background, by the first of its results that it has.
struct CountForeground {
  Span<const float> depth;
  Span<const std::int32_t> ids;
  Span<const float> normals;
  Span<const std::uint8_t> color;
  bool transparent;
  Vec3i background;

  TRILUME_INLINE bool is_foreground(Index i) const {
    if (!depth.empty()) return depth[i] < INFINITY;
    if (!ids.empty()) return ids[2 * i] >= 0;
    if (!normals.empty())
      return normals[3 * i] != 0 || normals[3 * i + 1] != 0 || normals[3 * i + 2] != 0;
    if (transparent) return color[4 * i + 3] != 0;
    for (int channel = 0; channel < 3; ++channel) {
      // After its round trip through linear light, the background can be off by one.
      const int difference = color[3 * i + channel] - background[channel];
      if (difference < -1 || difference > 1) return true;
    }
    return false;
  }

  TRILUME_HD Index operator()(Index i) const { return is_foreground(i) ? 1 : 0; }
};
TRILUME_REDUCTION(CountForeground);

}  // namespace trilume
