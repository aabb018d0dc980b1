#pragma once

#include "core/kernel.h"
#include "spatial/pixel_tiles.h"
#include "spatial/traverse.h"

namespace trilume {

template <class SceneView, class Real>
struct CastRays {
  static constexpr int block_size = PixelTiles::tile_pixels;
  static constexpr Index grain = 512;

  SceneView scene;
  Vec3d scene_origin;
  bool shifted;
  Span<const Vec3<Real>> origins;
  Span<const Vec3f> directions;
  float t_min;
  float t_max;
  /// 0 when the rays are not a picture.
  std::uint32_t width;
  PixelTiles tiles;
  Span<float> t;
  Span<std::int32_t> triangle;
  Span<std::int32_t> instance;
  Span<Vec2f> uv;

  TRILUME_INLINE void operator()(Index i) const {
    if (width > 0) {
      const Vec2<std::uint32_t> pixel = tiles.pixel(i);
      i = Index{pixel.y} * width + pixel.x;
      if (pixel.x >= width || i >= origins.size()) return;
    }
    const Vec3f origin =
        shifted ? cast<float>(cast<double>(origins[i]) - scene_origin) : cast<float>(origins[i]);
    const Hit hit = closest_hit(scene, Ray{origin, directions[i], t_min, t_max});
    if (!t.empty()) t[i] = hit.t;
    if (!triangle.empty()) triangle[i] = hit.triangle;
    if (!instance.empty()) instance[i] = hit.instance;
    if (!uv.empty()) uv[i] = hit.uv;
  }
};
TRILUME_KERNEL(CastRays<MeshView, float>);
TRILUME_KERNEL(CastRays<MeshView, double>);
TRILUME_KERNEL(CastRays<InstancesView, float>);
TRILUME_KERNEL(CastRays<InstancesView, double>);

}  // namespace trilume
