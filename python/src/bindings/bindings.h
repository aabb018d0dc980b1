#pragma once

// The parts of `trilume._core`, which the package's Python code turns into the public API.

#include <memory>
#include <utility>

#include <sys/types.h>

#include "trilume/image/image.h"
#include "trilume/render/options.h"

#include "support/arrays.h"
#include "support/records.h"

namespace trilume::python {

struct MeshHandle {
  /// The mesh's buffers are never replaced, so views of them stay valid.
  std::shared_ptr<Mesh> mesh;
  /// The device is kept here because an empty mesh does not know its own.
  Device device;
  /// Whether another library has seen the indices. Some write to an array although it is read-only,
  /// so the mesh is then validated again before it is read.
  std::shared_ptr<bool> has_shared_indices = std::make_shared<bool>(false);
};

inline MeshHandle make_handle(Mesh mesh, Device device) {
  return {std::make_shared<Mesh>(std::move(mesh)), device};
}

/// Calls `work(context, mesh)` once other libraries' writes to the mesh have ended.
template <class Work>
auto on_mesh(std::string_view function, const MeshHandle& handle, const Work& work) {
  Call call(function, handle.device);
  call.wait_for(handle.device);
  return call.run([&](Context& context) { return work(context, std::as_const(*handle.mesh)); });
}

/// Copies a mesh or a model from one device to another.
template <class Geometry>
Geometry copy_between(const Geometry& geometry, Device from, Device to) {
  Call call("to", to);
  call.wait_for(from);
  Context& source = call.context_on(from);
  Context& host = call.context_on(Device::cpu());
  return call.run([&](Context& context) {
    return to.is_cpu()                   ? to_host(source, geometry, host)
           : from.is_cpu() || from == to ? to_device(context, geometry)
                                         : to_device(context, to_host(source, geometry, host));
  });
}

struct SceneHandle {
  std::vector<MeshHandle> meshes;
  std::unique_ptr<Scene> scene;
  /// How many calls are reading it, or -1 while one changes it. The GIL guards these.
  int users = 0;
  /// The process that those calls run in, which a forked child is not.
  pid_t process = 0;
  int refits = 0;
  /// How many refits there had been when the meshes were last checked for their sign rule.
  int checked_at = -1;
};

/// A call on a scene. Several may read a scene at once, but one that changes it must be alone.
class SceneCall : public Call {
 public:
  enum class Access : std::uint8_t { read, change };

  SceneCall(std::string_view function, SceneHandle& handle, Access access = Access::read);
  SceneCall(const SceneCall&) = delete;
  SceneCall& operator=(const SceneCall&) = delete;
  ~SceneCall();

  Scene& scene() const { return *handle_.scene; }
  SceneHandle& handle() const { return handle_; }
  /// Call this before work that reads the meshes themselves. It waits for other libraries' writes
  /// to them, and validates the indices that those could have changed.
  void prepare_meshes();
  /// Whether the scene's coordinates need float64.
  bool is_far() const { return scene().needs_float64(); }

 private:
  SceneHandle& handle_;
};

/// Calls `work` with a double or a float.
template <class Work>
auto with_real(bool is_wide, const Work& work) {
  return is_wide ? work(double{}) : work(float{});
}

/// Moves an image into a tensor. `pixels` gives the axes before the channel axis, which is left out
/// for a single channel.
template <class T>
Tensor adopt_image(Image<T> image, Shape pixels) {
  if (image.channels() > 1) pixels.push_back(image.channels());
  const View<const T> values = image.values();
  const bool has_alpha = image.has_alpha();
  Tensor tensor = Tensor::over(std::make_shared<Image<T>>(std::move(image)), values, pixels);
  tensor.has_alpha = has_alpha;
  return tensor;
}

/// Binds a function of a scene and a dict of arguments.
template <class Result>
void bind_query(nb::module_& module, const char* name, Result (*query)(SceneCall&, Options&)) {
  module.def(name, [=](SceneHandle& handle, const Record& values) {
    SceneCall call(name, handle);
    Options options(name, values);
    return query(call, options);
  });
}

/// Reads the fields of a `trilume.Camera`, of which a subclass may have more.
inline Camera camera_from(nb::handle fields) { return options_among<Camera>("Camera", fields); }

void bind_core(nb::module_& module);
void bind_mesh(nb::module_& module);
/// Binds `make_mesh`, which copies and validates the arguments of `trilume.Mesh`, and the
/// properties that give them back. Arrays are views of the mesh's own, and those of indices are
/// read-only.
void bind_mesh_fields(nb::module_& module, nb::class_<MeshHandle>& type);
void bind_scene(nb::module_& module);
void bind_model(nb::module_& module);
void bind_model_files(nb::module_& module);
void bind_rays(nb::module_& module);
void bind_points(nb::module_& module);
void bind_render(nb::module_& module);
void bind_pipeline(nb::module_& module);
void bind_image(nb::module_& module);
void bind_filters(nb::module_& module);
void bind_matmul(nb::module_& module);
void bind_video(nb::module_& module);
void bind_tracking(nb::module_& module);
void bind_shapes(nb::module_& module);
void bind_detector(nb::module_& module);
void bind_photons(nb::module_& module);
void bind_photon_analysis(nb::module_& module);
void bind_soft_bodies(nb::module_& module);
void bind_ar(nb::module_& module);

}  // namespace trilume::python
