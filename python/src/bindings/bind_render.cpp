// Binds cameras, ray bundles and rendering.

#include "trilume/render/options.h"

#include "bindings/bindings.h"

namespace trilume::python {
namespace {

PythonOf<Camera> frame_scene(SceneCall& call, Options& options) {
  const auto camera = read_keywords<CameraOptions>(options);
  call.prepare_meshes();
  return to_python(
      call.run([&](Context& context) { return make_camera(context, call.scene(), camera); }));
}

PythonOf<std::vector<Camera>> orbit_scene(SceneCall& call, Options& options) {
  const auto camera = read_keywords<CameraOptions>(options);
  const auto orbit = read_keywords<OrbitOptions>(options);
  call.prepare_meshes();
  return to_python(call.run(
      [&](Context& context) { return make_cameras(context, call.scene(), camera, orbit); }));
}

/// Holds a renderer, and makes a new one after each refit of its scene.
class RendererHandle {
 public:
  RendererHandle(nb::handle scene, const Record& values)
      : scene_(nb::borrow(scene)), options_(options_from<RenderOptions>("render", values)) {
    validate(options_);
  }

  /// Returns the images that the options ask for, by name.
  Record render(const std::vector<Record>& camera_fields, bool has_view_axis) {
    std::vector<Camera> cameras;
    cameras.reserve(camera_fields.size());
    for (const Record& fields : camera_fields) cameras.push_back(camera_from(fields));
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
    Record images;
    const auto add = [&](const char* name, auto& image) {
      if (image.empty()) return;
      const nb::handle kind =
          has_view_axis ? PackageClass<"ImageStack">::get() : PackageClass<"Image">::get();
      images[name] = kind(adopt_image(std::move(image), shape));
    };
    add("color", result.color);
    add("depth", result.depth);
    add("normals", result.normals);
    add("ids", result.ids);
    return images;
  }

 private:
  nb::object scene_;
  RenderOptions options_;
  std::shared_ptr<const Renderer> renderer_;
  int refits_ = 0;
};

using BundleObject = PackageObject<"RayBundle">;

BundleObject adopt_bundle(RayBundle bundle, Device device, const Shape& rows) {
  return construct<"RayBundle">(
      "origins"_a = adopt_array(bundle.origins, device, rows),
      "directions"_a = adopt_array(bundle.directions, device, rows),
      "direction_residuals"_a = adopt_array(bundle.direction_residuals, device, rows));
}

template <class Sensor>
BundleObject rays_of(std::string_view function, RayBundle (*make)(Context&, const Sensor&),
                     const Sensor& sensor, nb::handle device) {
  Call call(function, device_of(device));
  RayBundle bundle = call.run([&](Context& context) { return make(context, sensor); });
  const Index width = bundle.image_width;
  const Shape rows{width > 0 ? bundle.size() / width : 0, width};
  return adopt_bundle(std::move(bundle), call.device(), rows);
}

template <class Sensor>
void bind_sensor(nb::module_& module, const char* name,
                 RayBundle (*make)(Context&, const Sensor&)) {
  module.def(name, [=](nb::handle device, const nb::kwargs& values) {
    return rays_of(name, make, options_among<Sensor>(name, values), device);
  });
}

BundleObject move_rays(nb::handle device, nb::handle origin_array, nb::handle direction_array,
                       nb::handle residual_array, nb::handle matrix) {
  Call call("transformed", device_of(device));
  const auto by = value_of<Matrix4>(matrix, call.argument("matrix"));
  const Given given_origins = borrow(call, origin_array, "origins");
  const Given given_directions = borrow(call, direction_array, "directions");
  const Shape rows = common_rows(call, given_origins, given_directions, {3});
  const Tensor origins = conform<Vec3d>(call, given_origins, rows);
  const Tensor directions = conform<Vec3f>(call, given_directions, rows);
  const Tensor residuals =
      conform<Vec3f>(call, borrow(call, residual_array, "direction_residuals"), rows);
  RayBundle moved = call.run([&](Context& context) {
    RayBundle bundle{to_device(context, origins.view<const Vec3d>()),
                     to_device(context, directions.view<const Vec3f>()), 0,
                     to_device(context, residuals.view<const Vec3f>())};
    transform(context, by, bundle);
    return bundle;
  });
  return adopt_bundle(std::move(moved), call.device(), rows);
}

}  // namespace

void bind_render(nb::module_& module) {
  bind_query(module, "make_camera", frame_scene);
  bind_query(module, "make_cameras", orbit_scene);
  nb::class_<RendererHandle>(module, "Renderer")
      .def(nb::init<nb::handle, const Record&>())
      .def("render", &RendererHandle::render);
  module.def("pinhole_rays", [](nb::handle device, const Record& camera) {
    return rays_of("pinhole_rays", pinhole_rays, camera_from(camera), device);
  });
  bind_sensor(module, "orthographic_rays", orthographic_rays);
  bind_sensor(module, "lidar_rays", lidar_rays);
  module.def("transform_rays", move_rays);
}

}  // namespace trilume::python
