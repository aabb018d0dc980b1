#include "trilume/spatial/raycast.h"

#include "core/parallel.h"
#include "core/require.h"
#include "spatial/raycast_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

template <class Real>
void require_arguments(const Context& context, const Scene& scene, const BasicRays<Real>& rays,
                       const HitsView& hits) {
  require_scene_on_device(context, scene, "raycast");
  const Index count = rays.origins.size();
  const auto require_rows = [&](const auto& array, std::string_view name, bool optional) {
    require_on_device(context, array, "raycast", name);
    require(array.size() == count || (optional && array.empty()),
            "raycast: {} has {} rows, but origins has {}", name, array.size(), count);
  };
  require_rows(rays.origins, "origins", false);
  require_rows(rays.directions, "directions", false);
  require_rows(hits.t, "t", true);
  require_rows(hits.triangle, "triangle", true);
  require_rows(hits.instance, "instance", true);
  require_rows(hits.uv, "uv", true);
  require(rays.t_min >= 0 && rays.t_max >= rays.t_min,
          "raycast: t_min and t_max must be in order from 0 up, not {} and {}", rays.t_min,
          rays.t_max);
  require(rays.image_width >= 0, "raycast: image_width cannot be {}", rays.image_width);
}

template <class Real>
void cast_into(Context& context, const Scene& scene, const BasicRays<Real>& rays,
               const HitsView& hits) {
  require_arguments(context, scene, rays, hits);
  const Index count = rays.origins.size();
  const bool tiled = rays.image_width >= PixelTiles::tile_width &&
                     count / rays.image_width >= PixelTiles::tile_height;
  const PixelTiles tiles(rays.image_width);
  with_scene_view(scene, [&]<class SceneView>(const SceneView& view) {
    for_each(
        context, tiled ? tiles.count(divide_up(count, rays.image_width)) : count,
        CastRays<SceneView, Real>{.scene = view,
                                  .scene_origin = scene.origin(),
                                  .shifted = scene.origin() != Vec3d{},
                                  .origins = rays.origins,
                                  .directions = rays.directions,
                                  .t_min = rays.t_min,
                                  .t_max = rays.t_max,
                                  .width = static_cast<std::uint32_t>(tiled ? rays.image_width : 0),
                                  .tiles = tiles,
                                  .t = hits.t,
                                  .triangle = hits.triangle,
                                  .instance = hits.instance,
                                  .uv = hits.uv});
  });
}

template <class Real>
Hits cast_anew(Context& context, const Scene& scene, const BasicRays<Real>& rays) {
  const Index count = rays.origins.size();
  Hits hits{{context, count}, {context, count}, {context, count}, {context, count}};
  cast_into(context, scene, rays, hits.view());
  return hits;
}

}  // namespace

Hits raycast(Context& context, const Scene& scene, const Rays& rays) {
  return cast_anew(context, scene, rays);
}

Hits raycast(Context& context, const Scene& scene, const Rays64& rays) {
  return cast_anew(context, scene, rays);
}

void raycast(Context& context, const Scene& scene, const Rays& rays, const HitsView& hits) {
  cast_into(context, scene, rays, hits);
}

void raycast(Context& context, const Scene& scene, const Rays64& rays, const HitsView& hits) {
  cast_into(context, scene, rays, hits);
}

}  // namespace trilume
