#pragma once

#include "trilume/model/model.h"

#include "bindings/bindings.h"

namespace trilume::python {

struct ModelHandle {
  std::shared_ptr<const Model> model;
  Device device;
  /// One handle for each of the model's meshes.
  std::vector<MeshHandle> meshes;
};

/// Returns a handle for each mesh, which is the one among `known` if there is one.
std::vector<MeshHandle> handles_of(const std::vector<std::shared_ptr<const Mesh>>& meshes,
                                   Device device, const std::vector<MeshHandle>& known);

/// `known` are the handles of meshes that the model may share.
ModelHandle make_handle(Model model, Device device, const std::vector<MeshHandle>& known = {});

/// Calls `work(context, model)` once other libraries' writes to its meshes have ended.
template <class Work>
auto on_model(std::string_view function, const ModelHandle& handle, const Work& work) {
  Call call(function, handle.device);
  call.wait_for(handle.device);
  return call.run([&](Context& context) { return work(context, *handle.model); });
}

/// Makes a read-only NumPy array of the shape (N, 4, 4).
nb::typed<nb::object, nb::any> to_matrices(std::vector<Matrix4> matrices);

/// Binds `make_model`, which reads and validates the arguments of `trilume.Model`, and the methods
/// that give them back.
void bind_model_fields(nb::module_& module, nb::class_<ModelHandle>& type);

}  // namespace trilume::python
