// Cameras, ray bundles and rendering.

#include "trilume/render/options.h"

#include "bindings/bindings.h"

namespace trilume::python {
namespace {

nb::object frame_scene(SceneCall& call, Options& options) {
  const auto camera = read_keywords<CameraOptions>(options);
  call.prepare_meshes();
  return to_python(
      call.run([&](Context& context) { return make_camera(context, call.scene(), camera); }));
}

nb::object orbit_scene(SceneCall& call, Options& options) {
  const auto camera = read_keywords<CameraOptions>(options);
  const auto orbit = read_keywords<OrbitOptions>(options);
  call.prepare_meshes();
  return to_python(call.run(
      [&](Context& context) { return make_cameras(context, call.scene(), camera, orbit); }));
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
      : scene_(nb::borrow(scene)), options_(options_from<RenderOptions>("render", values)) {
    validate(options_);
  }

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
  const auto camera = options_from<OrthographicCamera>("orthographic_rays", values);
  return rays_of("orthographic_rays", orthographic_rays, camera, device);
}

nb::tuple spinning_rays(nb::handle device, const nb::kwargs& values) {
  const auto lidar = options_from<Lidar>("lidar_rays", values);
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

Camera camera_from(nb::handle fields) { return options_from<Camera>("Camera", fields); }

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
