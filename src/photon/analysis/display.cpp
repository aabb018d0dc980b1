#include "trilume/photon/display.h"

#include <algorithm>
#include <span>

#include "trilume/photon/options.h"

#include "core/require.h"
#include "photon/geometry/detector_state.h"
#include "render/camera/frame.h"

namespace trilume::photon {
namespace {

constexpr float faint_opacity = 0.12f;

Vec3f sample_colormap(std::span<const Vec3f> stops, double fraction) {
  const double place = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const std::size_t k = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  return stops[k] + (stops[k + 1] - stops[k]) * static_cast<float>(place - static_cast<double>(k));
}

Vec3f value_color(double fraction) {
  constexpr Vec3f stops[] = {
      {0.2f, 0.25f, 0.95f}, {0.1f, 0.65f, 0.85f}, {0.3f, 0.85f, 0.4f}, {1, 0.92f, 0.15f}};
  return sample_colormap(stops, fraction);
}

/// The stops lie every 50 nm from 400. A wavelength beyond them has the colour of the nearer end.
Vec3f wavelength_color(float wavelength) {
  constexpr Vec3f stops[] = {{0.65f, 0.35f, 1}, {0.25f, 0.45f, 1}, {0.1f, 0.95f, 0.7f},
                             {0.55f, 1, 0.1f},  {1, 0.6f, 0.1f},   {1, 0.15f, 0.1f}};
  return sample_colormap(stops, (wavelength - 400) / 250);
}

/// A copy of a solid's triangles, with a material for each of its colours.
Mesh colored_mesh(Context& context, const Solid& solid, float opacity) {
  Mesh mesh{.positions = to_device(context, solid.mesh->positions),
            .origin = solid.mesh->origin,
            .triangles = to_device(context, solid.mesh->triangles)};
  const std::vector<std::uint32_t> plain{solid.sensor ? sensor_color : other_color};
  const std::vector<std::uint32_t>& colors = solid.colors.empty() ? plain : solid.colors;
  std::map<std::uint32_t, std::int32_t> materials;
  for (Index k = 0; k < std::ssize(colors); ++k) {
    if (k > 0 && colors[k] == colors[k - 1]) continue;
    const auto [entry, is_new] = materials.try_emplace(colors[k], materials.size());
    const auto byte = [&](int shift) {
      return static_cast<float>(colors[k] >> shift & 0xFFU) / 255;
    };
    if (is_new)
      mesh.materials.push_back({.defined = true,
                                .color = {byte(16), byte(8), byte(0)},
                                .opacity = opacity * (1 - byte(24))});
    mesh.parts.push_back({.first_triangle = k, .material = entry->second});
  }
  return mesh;
}

/// Makes a ribbon for each step of the tracks, which faces the camera and is equally wide in the
/// picture at both ends.
Mesh ribbons(Context& context, const PhotonView& tracks, const Camera& camera, double width,
             Vec3d origin) {
  const RowCheck rows{context, "render_event", "the tracks' position", tracks.position.size()};
  rows.require_all(tracks.position, "the tracks' position");
  rows.require_all(tracks.wavelength, "the tracks' wavelength");
  rows.require_all(tracks.step, "the tracks' step");
  const std::vector<Vec3d> points = to_host(context, tracks.position);
  const std::vector<float> wavelengths = to_host(context, tracks.wavelength);
  const std::vector<std::int32_t> steps = to_host(context, tracks.step);
  const Vec3d eye = camera.eye();
  std::vector<Vec3f> corners;
  std::vector<Vec3f> colors;
  std::vector<Vec3i> triangles;
  for (std::size_t k = 1; k < points.size(); ++k) {
    if (steps[k] != Index{steps[k - 1]} + 1) continue;
    const Vec3d side =
        normalized(cross(points[k] - points[k - 1], points[k] - eye)) * (width / (2 * camera.fy));
    const auto first = static_cast<std::int32_t>(corners.size());
    for (const Vec3d& end : {points[k - 1], points[k]}) {
      for (const double sign : {-1, 1})
        corners.push_back(cast<float>(end - origin + side * (sign * length(end - eye))));
    }
    colors.resize(corners.size(), wavelength_color(wavelengths[k - 1]));
    triangles.insert(triangles.end(),
                     {{first, first + 1, first + 3}, {first, first + 3, first + 2}});
  }
  Mesh mesh = make_mesh(context, host_view(corners), host_view(triangles));
  mesh.origin = origin;
  mesh.colors = to_device(context, colors);
  return mesh;
}

Window scale_of(const DisplayOptions& options) {
  if (options.scale) return *options.scale;
  Window scale{HUGE_VAL, -HUGE_VAL};
  for (const double value : options.channel_values) {
    if (std::isfinite(value)) scale = {std::min(scale.low, value), std::max(scale.high, value)};
  }
  return scale;
}

}  // namespace

std::vector<double> channel_values(Context& context, const Detector& detector,
                                   const Channels& channels, std::int32_t event, ColorBy color_by) {
  const std::vector<std::int32_t> events = to_host(context, channels.event);
  const auto rows = std::ranges::equal_range(events, event);
  require(channels.sparse || !rows.empty() || events.empty(),
          "channel_values: there is no event {}", event);
  const auto part = [&](const auto& array) {
    return to_host(context, array.view().subview(rows.begin() - events.begin(), std::ssize(rows)));
  };
  const std::vector<std::int32_t> readouts = part(channels.readout);
  const std::vector<std::int32_t> ids = part(channels.channel);
  const std::vector<std::int64_t> counts = part(channels.count);
  const std::vector<double> measured =
      part(color_by == ColorBy::charge ? channels.charge : channels.time);
  const std::vector<std::int32_t>& known = detector.channel_ids();
  std::vector<double> values(known.size(), NAN);
  for (std::size_t row = 0; row < ids.size() && readouts[row] == 0; ++row) {
    const auto found = std::ranges::lower_bound(known, ids[row]);
    require(found != known.end() && *found == ids[row],
            "channel_values: the detector has no channel {}", ids[row]);
    if (counts[row] > 0) values[found - known.begin()] = measured[row];
  }
  return values;
}

Image<std::uint8_t> render_event(Context& context, const Detector& detector, const Camera& camera,
                                 const DisplayOptions& options) {
  require_detector_on_device(context, detector, "render_event");
  require_camera(camera, "render_event");
  const std::vector<double>& values = options.channel_values;
  require(values.empty() || values.size() == detector.channel_ids().size(),
          "render_event: there are {} channel values, but {} channels", values.size(),
          detector.channel_ids().size());
  require_in_range(options, "render_event");
  const auto [low, high] = scale_of(options);

  RenderOptions look{.samples = options.samples,
                     .floor_shadow = false,
                     .shading = Shading::headlight,
                     .shadows = false,
                     .background = options.background,
                     .layers = options.layers};
  std::vector<std::shared_ptr<const Mesh>> meshes;
  std::vector<Instance> instances;
  const std::vector<Solid>& solids = detector.geometry().solids;
  for (std::int32_t index = 0; index < std::ssize(solids); ++index) {
    const Solid& solid = solids[index];
    const bool shows_values = solid.sensor && !values.empty();
    meshes.push_back(std::make_shared<const Mesh>(
        colored_mesh(context, solid, shows_values ? faint_opacity : 1)));
    for (std::size_t k = 0; k < solid.placements.size(); ++k) {
      instances.push_back({index, solid.placements[k].transform});
      const double value =
          shows_values ? values[detector.state().channels.of_solids[index][k]] : NAN;
      look.instance_colors.emplace_back();
      if (!std::isnan(value))
        look.instance_colors.back() =
            InstanceColor{value_color(low < high ? (value - low) / (high - low) : 1)};
    }
  }
  if (!options.tracks.position.empty()) {
    instances.push_back({static_cast<std::int32_t>(meshes.size())});
    meshes.push_back(std::make_shared<const Mesh>(
        ribbons(context, options.tracks, camera, options.track_width, detector.scene().origin())));
    look.instance_colors.emplace_back();
  }
  return render(context, Scene(context, std::move(meshes), std::move(instances)), camera, look)
      .color;
}

}  // namespace trilume::photon
