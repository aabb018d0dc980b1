#include "stress/chores.h"

#include "trilume/ar/augmenter.h"
#include "trilume/image/filter.h"
#include "trilume/image/geometry.h"
#include "trilume/io/image_file.h"
#include "trilume/io/mesh_file.h"
#include "trilume/linalg/matmul.h"
#include "trilume/mesh/shapes.h"
#include "trilume/mesh/transform.h"
#include "trilume/mesh/vertex_buffer.h"
#include "trilume/mesh/weld.h"
#include "trilume/photon/propagate.h"
#include "trilume/render/render.h"
#include "trilume/softbody/simulation.h"
#include "trilume/spatial/distance.h"
#include "trilume/spatial/sample.h"
#include "trilume/track/flow.h"
#include "trilume/video/video_writer.h"

#include "support/poster.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

template <class Array>
std::string bytes_of(Context& context, const Array& array) {
  const auto values = to_host(context, array);
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])};
}

template <class T>
std::shared_ptr<T> shared(T value) {
  return std::make_shared<T>(std::move(value));
}

Mesh make_ring(Context& context) { return make_torus(context, 1, 0.4, 16, 8); }

Chore::Step import_meshes(Context& context, const fs::path& folder) {
  for (const char* name : {"a.obj", "a.ply", "a.stl"})
    save_mesh(context, make_ring(context), folder / name);
  return [&context, folder] {
    std::string bytes;
    for (const char* name : {"a.obj", "a.ply", "a.stl"}) {
      Mesh mesh = load_mesh(context, folder / name);
      weld(context, mesh);
      bytes += bytes_of(context, make_vertex_buffer(context, mesh).indices);
    }
    return bytes;
  };
}

Chore::Step query_scene(Context& context, const fs::path& /*folder*/) {
  const std::vector<Instance> instances{{}, {0, Matrix4::translation({0, 1, 0})}};
  const auto scene = shared(Scene(context, {shared(make_ring(context))}, instances));
  return [&context, scene] {
    scene->refit(context);
    const SurfaceSamples samples = sample_near_surface(context, *scene, 200, 0.1);
    return bytes_of(context,
                    distance(context, *scene, samples.point, {.is_signed = true}).distance);
  };
}

Chore::Step build_and_render(Context& context, const fs::path& /*folder*/) {
  return [&context] {
    const Scene scene(context, make_ring(context));
    const Rendering result =
        render(context, scene, make_camera(context, scene, {16, 12}), {.depth = true});
    return bytes_of(context, result.color.values()) + bytes_of(context, result.depth.values());
  };
}

Chore::Step trace_photons(Context& context, const fs::path& /*folder*/) {
  photon::Geometry geometry;
  geometry.materials["water"] = {.refractive_index = 1.33, .scattering_length = 500};
  geometry.surfaces["cathode"] = photon::PlainSurface{.detect = 0.25, .absorb = 0.75};
  geometry.solids = {{.mesh = shared(make_icosphere(context, 1000, 1)),
                      .inside = "water",
                      .outside = "vacuum",
                      .surface = "cathode",
                      .sensor = true}};
  const auto detector = shared(photon::Detector(context, geometry));
  return [&context, detector] {
    const photon::Isotropic flash{.photons = 300, .wavelength = 400};
    return bytes_of(context, propagate(context, *detector, {flash}).channels.count);
  };
}

Chore::Step filter_and_multiply(Context& context, const fs::path& folder) {
  save_image(context, Scenery(64).frame(64, 48), folder / "a.png");
  const auto ones = shared(to_device(context, std::vector<float>(8000, 1)));
  return [&context, folder, ones] {
    const Image<std::uint8_t> picture = load_image(context, folder / "a.png");
    const auto small = resize(context, filter(context, picture, Filter::gaussian(20)), 20, 15);
    Buffer<float> product(context, 100);
    const MatrixView wide(ones->data(), 10, 800, context.device());
    matmul(context, wide, wide.transposed(), {product.data(), 10, 10, context.device()});
    return bytes_of(context, small.values()) + bytes_of(context, product);
  };
}

Chore::Step read_and_track(Context& context, const fs::path& folder) {
  VideoWriter clip(folder / "a.y4m");
  clip.write(context, Scenery(64).frame(64, 48, {.shift = {1, 2}}));
  clip.finish();
  return [&context, folder, first = Scenery(64).frame(64, 48)] {
    VideoReader video(context, {folder / "a.y4m"});
    const ImageView second = video.read(context).value_or(VideoFrame{}).luma;
    const SelectedCorners corners = select_corners(context, first);
    return bytes_of(context, track_points(context, first, second, corners.positions).positions);
  };
}

Chore::Step drop_soft_body(Context& context, const fs::path& /*folder*/) {
  const softbody::World world{
      .ground = softbody::Ground{-0.5},
      .bodies = {
          {.mesh = shared(make_box(context, {1, 1, 1})), .spacing = 0.25, .velocity = {0, 0, -1}}}};
  return [&context, world] {
    softbody::Simulation simulation(context, world);
    simulation.advance_to(context, 0.03);
    return bytes_of(context, simulation.surface(context, 0)->positions);
  };
}

/// Each step sees a frame with no target first, so that it starts afresh.
Chore::Step augment_frames(Context& context, const fs::path& /*folder*/) {
  const Poster poster(plain_camera(160, 120, 300), 128);
  const auto augmenter =
      shared(ar::Augmenter(context, ImageView(poster.picture()), nullptr, {.focal = 300}));
  const auto out = shared(Image<std::uint8_t>(context, 160, 120, 3));
  return [&context, augmenter, out, wall = poster.frame({}),
          frame = poster.frame({facing_pose({-20, 0, 0}, {0, 0, 0.5})})] {
    augmenter->update(context, wall, 0, *out);
    const ar::Sighting seen = augmenter->update(context, frame, 0, *out);
    return seen.found ? std::to_string(std::lround(100 * seen.pose.tvec.z)) : "";
  };
}

}  // namespace

std::vector<Chore> all_chores() {
  return {{"meshes", import_meshes},       {"queries", query_scene},
          {"render", build_and_render},    {"photons", trace_photons},
          {"images", filter_and_multiply}, {"tracking", read_and_track},
          {"soft body", drop_soft_body},   {"AR", augment_frames}};
}

}  // namespace trilume
