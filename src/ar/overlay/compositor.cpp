#include "ar/overlay/compositor.h"

#include "ar/distortion_of.h"
#include "core/parallel/parallel.h"
#include "image/pixels.h"
#include "render/camera/frame.h"
#include "spatial/scene_state.h"

namespace trilume::ar {
namespace {

Region joined(const Region& a, const Region& b) {
  if (a.size() == 0 || b.size() == 0) return a.size() == 0 ? b : a;
  const int left = std::min(a.left, b.left);
  const int top = std::min(a.top, b.top);
  return {left, top, std::max(a.left + a.width, b.left + b.width) - left,
          std::max(a.top + a.height, b.top + b.height) - top};
}

}  // namespace

void to_rgb_bytes(Context& context, const ImageView& frame, const MutableImageView& out) {
  if (frame.type != ScalarType::uint8 || frame.channels != 3) {
    for_each(context, Index{out.width} * out.height, ToRgbBytes{frame, out});
  } else if (frame.data != out.data) {
    copy_image(context, frame, out);
  }
}

Compositor::Compositor(Context& context, const ModelOptions& options)
    : to_key_(cast<float>(unit(options.light))) {
  std::vector<Sample> samples = make_samples(options.samples);
  samples.resize(options.samples);
  samples_ = to_device(context, samples);
}

void Compositor::fit_to(Context& context, const Calibration& camera, Vec2i frame_size) {
  if (fitted_ == std::pair(camera, frame_size)) return;
  fitted_.reset();
  lens_ = distortion_of(camera);
  ideal_columns_ = frame_size.x / UndistortionMap::step + 2;
  ideal_nodes_ = {
      context,
      lens_.is_none ? 0 : Index{ideal_columns_} * (frame_size.y / UndistortionMap::step + 2)};
  for_each(context, ideal_nodes_.size(),
           FillUndistortionMap{{ideal_nodes_, ideal_columns_}, lens_});
  const Index pixels = Index{frame_size.x} * frame_size.y;
  if (colors_.size() < pixels) {
    edges_ = {context, pixels + 1};
    colors_ = {context, pixels};
  }
  fitted_ = {camera, frame_size};
}

Vec2<double> Compositor::bounding_pixel(Vec3d point, const Box3d& box, const Camera& camera) const {
  if (lens_.is_fisheye) {
    // From nearer than its own size, a box's edges bend too much between the points.
    const Vec3d ray = transform_point(camera.world_to_camera, point);
    if (length(ray) > length(box.size()) &&
        Fisheye<double>::angle_of(ray) <= std::min(lens_.fisheye.max_angle, 135 * degree))
      return lens_.fisheye_pixel(ray);
  } else if (const Vec2<double> ideal = camera.project(point); lens_.covers(ideal)) {
    return lens_.distort(ideal);
  }
  return {NAN, NAN};
}

Region Compositor::region_of(const Box3d& box, const Camera& camera) const {
  if (box.empty()) return {};
  // Distortion bends the box's edges.
  const int steps = lens_.is_none ? 1 : 4;
  Box3d seen;
  for (int k = 0; k < (steps + 1) * (steps + 1) * (steps + 1); ++k) {
    const Vec3i place{k % (steps + 1), k / (steps + 1) % (steps + 1),
                      k / (steps + 1) / (steps + 1)};
    const Vec2<double> pixel =
        bounding_pixel(box.min + box.size() * cast<double>(place) / steps, box, camera);
    if (std::isnan(pixel.x)) return {0, 0, camera.width, camera.height};
    seen = merged(seen, Vec3d{pixel.x, pixel.y, 0});
  }
  const double margin = 2 + (lens_.is_none ? 0 : 0.02 * max_component(seen.size()));
  const auto within = [](double value, int side) {
    return static_cast<int>(std::clamp<double>(value, 0, side));
  };
  const int left = within(seen.min.x - margin, camera.width);
  const int top = within(seen.min.y - margin, camera.height);
  return {left, top, within(seen.max.x + margin + 1, camera.width) - left,
          within(seen.max.y + margin + 1, camera.height) - top};
}

void Compositor::draw(Context& context, const ShadedModel& shaded, const Shadows& shadows,
                      const Sighting& sighting, Vec2<double> target_size,
                      const MutableImageView& frame) {
  const Calibration& calibration = sighting.calibration;
  fit_to(context, calibration, {frame.width, frame.height});
  const Camera camera{frame.width,    frame.height,   calibration.fx,        calibration.fy,
                      calibration.cx, calibration.cy, sighting.pose.matrix()};
  const Box3d bounds = shaded.scene.bounds();
  const Camera unit_camera{.fx = 1, .fy = 1, .world_to_camera = camera.world_to_camera};
  const Canvas canvas{.out = frame,
                      .lens = make_lens(lens_.is_fisheye ? unit_camera : camera, {}),
                      .is_fisheye = lens_.is_fisheye,
                      .ideal = {ideal_nodes_, ideal_columns_},
                      .shadows = shadows.view(target_size),
                      .region = region_of(bounds, camera),
                      .colors = colors_,
                      .edges = edges_};
  Studio studio = make_studio(shaded.scene, {{0, 0, 1}, NAN}, camera);
  studio.to_key = to_key_;

  const auto draw_with = [&]<bool see_through>() {
    const ModelTracer<see_through> tracer{canvas,
                                          shaded.scene.state().bvhs[0].view(),
                                          shaded.surfaces.view(shaded.scene),
                                          shaded.materials.view(shaded.scene),
                                          studio,
                                          static_cast<float>(max_component(bounds.size()))};
    const PixelTiles tiles(canvas.region.width);
    for_each(context, tiles.count(canvas.region.height), TraceCenters<see_through>{tracer, tiles});
    const Region area = joined(canvas.region, region_of(shadows.ground_bounds(), camera));
    const bool has_edges = samples_.size() > 1 && canvas.region.size() > 0;
    for_each(context, area.size(), FinishFlats{canvas, area, has_edges});
    if (!has_edges) return;
    // A GPU's idle threads cost less than waiting for the count.
    const Index teams = context.device().is_cpu() ? Index{canvas.edges[0]}
                                                  : std::min<Index>(canvas.region.size(), 1 << 16);
    for_each(context, teams * EdgeTeam::members_on(context.device()),
             FinishEdges<see_through>{tracer, samples_, teams});
  };
  shaded.materials.is_see_through() ? draw_with.template operator()<true>()
                                    : draw_with.template operator()<false>();
}

}  // namespace trilume::ar
