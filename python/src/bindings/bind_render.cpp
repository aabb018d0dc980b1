// Cameras, ray bundles and rendering.

#include "trilume/render/orbit.h"
#include "trilume/render/ray_bundle.h"
#include "trilume/render/render.h"

#include "bindings/bindings.h"
#include "render/spellings.h"
#include "support/colors.h"

namespace trilume::python {
namespace {

nb::tuple frame_scene(SceneCall& call, Options& options) {
  const CameraOptions camera = read_camera_options(options);
  call.prepare_meshes();
  return to_fields(
      call.run([&](Context& context) { return make_camera(context, call.scene(), camera); }));
}

nb::list orbit_scene(SceneCall& call, Options& options) {
  const CameraOptions camera = read_camera_options(options);
  OrbitOptions orbit;
  options.choose("orbit", {"scattered", "turntable"}, orbit.orbit);
  options.read("views", orbit.views);
  options.read("seed", orbit.seed);
  options.read("elevation", orbit.elevation);
  options.read("distance", orbit.distance);
  call.prepare_meshes();
  nb::list cameras;
  for (const Camera& made : call.run(
           [&](Context& context) { return make_cameras(context, call.scene(), camera, orbit); }))
    cameras.append(to_fields(made));
  return cameras;
}

std::optional<InstanceColor> read_instance_color(nb::handle value, const Argument& argument) {
  if (value.is_none()) return {};
  if (nb::isinstance<nb::str>(value)) {
    if (const auto color = color_from_text(value_of<std::string>(value, argument))) return color;
  }
  std::vector<float> numbers;
  if (!nb::try_cast(value, numbers) || (numbers.size() != 3 && numbers.size() != 4))
    argument.refuse("None, or three or four numbers, or text such as '#e07a5f'", value);
  numbers.resize(4, 1);
  return InstanceColor{{numbers[0], numbers[1], numbers[2]}, numbers[3]};
}

RenderOptions read_render_options(nb::handle values) {
  Options options("render", values);
  RenderOptions render;
  options.read("color", render.color);
  options.read("depth", render.depth);
  options.read("normals", render.normals);
  options.read("ids", render.ids);
  options.read("samples", render.samples);
  options.read("floor_shadow", render.floor_shadow);
  options.read("floor_height", render.floor_height);
  options.read("up", render.up);
  options.read("smooth_normals", render.smooth_normals);
  options.read("solid_maps", render.solid_maps);
  options.choose("shading", shading_names, render.shading);
  options.read("shadows", render.shadows);
  if (const nb::handle color = options.find("background"); !color.is_none())
    render.background = color_of(color, {"render", "background"});
  options.read("transparent", render.transparent);
  options.read("opacity", render.opacity);
  options.read("layers", render.layers);
  if (const nb::handle colors = options.find("instance_colors"); !colors.is_none()) {
    for (const nb::object& color : items_of(colors, {"render", "instance_colors"})) {
      const std::string name = fmt::format("instance_colors[{}]", render.instance_colors.size());
      render.instance_colors.push_back(read_instance_color(color, {"render", name}));
    }
  }
  options.refuse_others();
  validate(render);
  return render;
}

/// None for one that was not asked for.
template <class T>
nb::object adopt_views(Image<T>& image, const Shape& pixels) {
  return image.empty() ? nb::none() : nb::cast(adopt_image(std::move(image), pixels));
}

/// A renderer that follows its scene's refits.
class RendererHandle {
 public:
  RendererHandle(nb::handle scene, const nb::dict& values)
      : scene_(nb::borrow(scene)), options_(read_render_options(values)) {}

  nb::tuple render(const nb::list& camera_fields, bool has_view_axis) {
    std::vector<Camera> cameras;
    for (const nb::handle fields : camera_fields) cameras.push_back(camera_from(fields));
    auto& handle = nb::cast<SceneHandle&>(scene_);
    SceneCall call("render", handle);
    call.prepare_meshes();
    if (!renderer_ || refits_ != handle.refits) {
      renderer_ = call.run([&](Context& context) {
        return std::make_shared<Renderer>(context, call.scene(), options_);
      });
      refits_ = handle.refits;
    }
    const std::shared_ptr<const Renderer> renderer = renderer_;
    Rendering result =
        call.run([&](Context& context) { return renderer->render_views(context, cameras); });
    Shape shape{cameras.at(0).height, cameras.at(0).width};
    if (has_view_axis) shape.insert(shape.begin(), std::ssize(cameras));
    return nb::make_tuple(adopt_views(result.color, shape), adopt_views(result.depth, shape),
                          adopt_views(result.normals, shape), adopt_views(result.ids, shape));
  }

 private:
  nb::object scene_;
  RenderOptions options_;
  std::shared_ptr<const Renderer> renderer_;
  int refits_ = 0;
};

nb::tuple adopt_bundle(RayBundle bundle, Device device, const Shape& rows) {
  return nb::make_tuple(Tensor::adopt(std::move(bundle.origins), device, rows),
                        Tensor::adopt(std::move(bundle.directions), device, rows));
}

template <class Sensor>
nb::tuple rays_of(std::string_view function, RayBundle (*make)(Context&, const Sensor&),
                  const Sensor& sensor, nb::handle device) {
  Call call(function, device_of(device));
  RayBundle bundle = call.run([&](Context& context) { return make(context, sensor); });
  const Index width = bundle.image_width;
  const Shape rows{width > 0 ? bundle.size() / width : 0, width};
  return adopt_bundle(std::move(bundle), call.device(), rows);
}

nb::tuple parallel_rays(nb::handle device, const nb::kwargs& values) {
  Options options("orthographic_rays", values);
  OrthographicCamera camera;
  options.read("width", camera.width);
  options.read("height", camera.height);
  options.read("pixel_size", camera.pixel_size);
  options.read("world_to_camera", camera.world_to_camera);
  return rays_of("orthographic_rays", orthographic_rays, camera, device);
}

nb::tuple spinning_rays(nb::handle device, const nb::kwargs& values) {
  Options options("lidar_rays", values);
  Lidar lidar;
  options.read("elevations", lidar.elevations);
  options.read("azimuth_steps", lidar.azimuth_steps);
  options.read("azimuth_start", lidar.azimuth_start);
  options.read("azimuth_sweep", lidar.azimuth_sweep);
  options.read("sensor_to_world", lidar.sensor_to_world);
  return rays_of("lidar_rays", lidar_rays, lidar, device);
}

nb::tuple move_rays(nb::handle device, nb::handle given_origins, nb::handle given_directions,
                    nb::handle matrix) {
  Call call("transformed", device_of(device));
  const auto by = value_of<Matrix4>(matrix, call.argument("matrix"));
  const Given starts = borrow(call, given_origins, "origins");
  const Given ways = borrow(call, given_directions, "directions");
  const Shape rows = common_rows(call, starts, ways, {3});
  const Tensor origins = conform<Vec3d>(call, starts, rows);
  const Tensor directions = conform<Vec3f>(call, ways, rows);
  RayBundle moved = call.run([&](Context& context) {
    RayBundle bundle{to_device(context, origins.view<const Vec3d>()),
                     to_device(context, directions.view<const Vec3f>())};
    transform(context, by, bundle);
    return bundle;
  });
  return adopt_bundle(std::move(moved), call.device(), rows);
}

}  // namespace

Camera camera_from(nb::handle fields) {
  Options options("Camera", fields);
  Camera camera;
  options.read("width", camera.width);
  options.read("height", camera.height);
  options.read("fx", camera.fx);
  options.read("fy", camera.fy);
  options.read("cx", camera.cx);
  options.read("cy", camera.cy);
  options.read("world_to_camera", camera.world_to_camera);
  return camera;
}

CameraOptions read_camera_options(Options& options) {
  CameraOptions camera;
  options.read("width", camera.width);
  options.read("height", camera.height);
  options.read("eye", camera.eye);
  options.read("look_at", camera.look_at);
  options.read("up", camera.up);
  options.read("fov", camera.fov);
  return camera;
}

nb::tuple to_fields(const Camera& camera) {
  return nb::make_tuple(camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy,
                        camera.world_to_camera);
}

void bind_render(nb::module_& module) {
  bind_query(module, "make_camera", frame_scene);
  bind_query(module, "make_cameras", orbit_scene);
  nb::class_<RendererHandle>(module, "Renderer")
      .def(nb::init<nb::handle, const nb::dict&>())
      .def("render", &RendererHandle::render);
  module.def("pinhole_rays", [](nb::handle device, const nb::dict& camera) {
    return rays_of("pinhole_rays", pinhole_rays, camera_from(camera), device);
  });
  module.def("orthographic_rays", parallel_rays);
  module.def("lidar_rays", spinning_rays);
  module.def("transform_rays", move_rays);
}

}  // namespace trilume::python
