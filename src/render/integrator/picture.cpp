#include "render/integrator/picture.h"

#include <algorithm>
#include <cmath>

#include "core/parallel/parallel.h"
#include "render/camera/viewpoint.h"
#include "render/integrator/resolve_kernels.h"
#include "render/integrator/trace_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

/// Bands bound the memory, and the time between reports of progress.
int rows_per_band(const Context& context, int width, int samples) {
  const int band_samples = context.device().is_cuda() ? 1 << 24 : 1 << 21;
  return std::max(32, band_samples / std::max(samples, 8) / width);
}

/// With many samples even the smallest band takes long, so it is traced in slices, between which
/// `report` gets the fraction that is done.
void trace_band(Context& context, const Scene& scene, const Layout& layout, bool see_through,
                const TraceSetup& setup, FunctionRef<void(double)> report) {
  const Index slice_samples = context.device().is_cuda() ? 1 << 28 : Index{context.threads()} << 21;
  const Index slice =
      slice_samples / setup.samples_per_pixel / PixelTiles::tile_pixels * PixelTiles::tile_pixels;
  const Index all = setup.tiles.count(setup.band.rows);
  for (Index first = 0; first < all; first += slice) {
    if (first > 0) report(static_cast<double>(first) / static_cast<double>(all));
    const Index count = std::min(slice, all - first);
    with_scene_view(scene, layout, [&]<class SceneView>(const SceneView& view) {
      if (setup.camera.near_depth != 0) {
        for_each(context, count, TraceBand<SceneView, true, true>{setup, view, first});
      } else if (see_through) {
        for_each(context, count, TraceBand<SceneView, true>{setup, view, first});
      } else {
        for_each(context, count, TraceBand<SceneView, false>{setup, view, first});
      }
    });
  }
}

}  // namespace

void draw_pictures(Context& context, const Scene& scene, const Surfaces& surfaces,
                   const MaterialSet& materials, const std::vector<Camera>& cameras,
                   const RenderOptions& options, Image<std::uint8_t>& pictures) {
  const int width = cameras[0].width;
  const int height = cameras[0].height;
  const Floor floor = find_floor(context, scene, options);
  const Buffer<Sample> samples = to_device(context, make_samples(options.samples));
  const int rows = rows_per_band(context, width, options.samples);
  Buffer<TracedPixel> pixels(context,
                             Index{width} * std::min(rows + 2 * ResolveBand::apron, height));
  const Index values_per_view = pictures.values().size() / std::ssize(cameras);

  Index rows_done = 0;
  Index rows_reported = 0;
  const auto report = [&](double more_rows) {
    context.synchronize();
    context.report_progress("rendering",
                            (static_cast<double>(rows_done) + more_rows) / pictures.height());
    rows_reported = rows_done;
  };
  for (const Camera& camera : cameras) {
    const Viewpoint viewpoint(context, scene, camera);
    const CameraRays& rays = viewpoint.rays();
    Studio studio = make_studio(scene, floor, camera);
    if (!std::isnan(studio.floor_height)) {
      const Vec3d shift = viewpoint.layout().origin - scene.origin();
      studio.floor_height = static_cast<float>(floor.height - dot(shift, floor.up));
    }
    const View<std::uint8_t> picture =
        pictures.values().subview(rows_done / height * values_per_view, values_per_view);
    for (int first = 0; first < height; first += rows) {
      if (rows_done - rows_reported >= rows) report(0);
      const int end = std::min(first + rows, height);
      const int top = std::max(first - ResolveBand::apron, 0);
      const int bottom = std::min(end + ResolveBand::apron, height);
      const Band band{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(top),
                      static_cast<std::uint32_t>(bottom - top), pixels};
      trace_band(
          context, scene, viewpoint.layout(), materials.is_see_through(),
          {.surfaces = viewpoint.placed(surfaces.view(scene)),
           .materials = viewpoint.placed(materials.view(scene)),
           .camera = rays,
           .differentials = differentials_of_sample(rays.lens, options.samples, rays.near_depth),
           .studio = studio,
           .shading = options.shading,
           .shadows = options.shadows,
           .layers = options.layers,
           .samples = samples,
           .samples_per_pixel = options.samples,
           .tiles = PixelTiles(width),
           .band = band},
          [&](double fraction) { report(fraction * (end - first)); });
      for_each(context, Index{width} * (end - first),
               ResolveBand{.band = band,
                           .first_row = static_cast<std::uint32_t>(first),
                           .height = static_cast<std::uint32_t>(height),
                           .samples = static_cast<float>(options.samples),
                           .pixel_angle = static_cast<float>(1 / camera.fy),
                           .near_depth = static_cast<float>(rays.near_depth),
                           .in_studio = options.shading == Shading::studio,
                           .transparent = options.transparent,
                           .background = srgb_to_linear(options.background),
                           .picture = picture});
      rows_done += end - first;
    }
  }
}

}  // namespace trilume
