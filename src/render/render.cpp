#include "trilume/render/render.h"

#include <algorithm>

#include "core/parallel.h"
#include "core/require.h"
#include "render/frame.h"
#include "render/maps_kernels.h"
#include "render/picture_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

void draw_maps(Context& context, const Scene& scene, const Surfaces& surfaces, const Camera& camera,
               const RenderOptions& options, Rendering& result) {
  const PixelTiles tiles(camera.width);
  with_scene_view(scene, [&]<class SceneView>(const SceneView& view) {
    for_each(context, tiles.count(camera.height),
             DrawMaps<SceneView>{.scene = view,
                                 .surfaces = surfaces.view(),
                                 .lens = make_lens(camera, scene.origin()),
                                 .width = static_cast<std::uint32_t>(camera.width),
                                 .height = static_cast<std::uint32_t>(camera.height),
                                 .tiles = tiles,
                                 .smooth_normals = options.smooth_normals,
                                 .depth = result.depth.values(),
                                 .normals = result.normals.values(),
                                 .ids = result.ids.values()});
  });
}

/// Bands bound the memory, and the time between reports of progress.
int rows_per_band(const Context& context, const Camera& camera, int samples) {
  const int band_samples = context.device().is_cuda() ? 1 << 24 : 1 << 21;
  return std::max(32, band_samples / std::max(samples, 8) / camera.width);
}

void draw_picture(Context& context, const Scene& scene, const Surfaces& surfaces,
                  const Camera& camera, const RenderOptions& options, View<std::uint8_t> picture) {
  const Studio studio = make_studio(context, scene, camera, options);
  const Buffer<Sample> samples = to_device(context, make_samples(studio, options.samples));
  const PixelTiles tiles(camera.width);
  const int rows = rows_per_band(context, camera, options.samples);
  Buffer<TracedPixel> pixels(
      context, Index{camera.width} * std::min(rows + 2 * ResolveBand::apron, camera.height));

  for (int first = 0; first < camera.height; first += rows) {
    const int end = std::min(first + rows, camera.height);
    const int top = std::max(first - ResolveBand::apron, 0);
    const int bottom = std::min(end + ResolveBand::apron, camera.height);
    const Band band{static_cast<std::uint32_t>(camera.width), static_cast<std::uint32_t>(top),
                    static_cast<std::uint32_t>(bottom - top), pixels};
    with_scene_view(scene, [&]<class SceneView>(const SceneView& view) {
      for_each(context, tiles.count(band.rows),
               TraceBand<SceneView>{view, surfaces.view(), make_lens(camera, scene.origin()),
                                    studio, samples, options.samples, tiles, band});
    });
    for_each(context, Index{camera.width} * (end - first),
             ResolveBand{
                 band, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(camera.height),
                 static_cast<float>(options.samples), static_cast<float>(1 / camera.fy), picture});
    if (end == camera.height) break;
    context.synchronize();
    context.report_progress("rendering", static_cast<double>(end) / camera.height);
  }
}

}  // namespace

Rendering render(Context& context, const Scene& scene, const Camera& camera,
                 const RenderOptions& options) {
  require_scene_on_device(context, scene, "render");
  require_camera(camera, "render");
  require(max_component(absolute(camera.eye() - scene.origin())) <= max_scene_coordinate,
          "render: the eye is too far away; rays can be traced only up to {}",
          max_scene_coordinate);
  require(options.samples >= 1 && options.samples <= max_render_samples,
          "render: samples must be from 1 to {}, not {}", max_render_samples, options.samples);

  context.report_progress("rendering", 0);
  Rendering result;
  if (options.color) result.color = {context, camera.width, camera.height, 3};
  if (options.depth) result.depth = {context, camera.width, camera.height, 1};
  if (options.normals) result.normals = {context, camera.width, camera.height, 3};
  if (options.ids) result.ids = {context, camera.width, camera.height, 2};
  const Surfaces surfaces(context, scene,
                          options.color || (options.normals && options.smooth_normals));
  if (options.depth || options.normals || options.ids) {
    draw_maps(context, scene, surfaces, camera, options, result);
  }
  if (options.color) draw_picture(context, scene, surfaces, camera, options, result.color.values());
  context.report_progress("rendering", 1);
  return result;
}

}  // namespace trilume
