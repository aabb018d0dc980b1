// Binds the poses, measures and changes of a model.

#include <unordered_map>

#include <nanobind/stl/unique_ptr.h>

#include "trilume/io/textures.h"
#include "trilume/model/edit.h"
#include "trilume/model/pose.h"
#include "trilume/spatial/models.h"

#include "bindings/model/model_handle.h"

namespace trilume::python {
namespace {

/// Calls `change(context, model)` on a copy, which shares what that leaves alone.
template <class Change>
ModelHandle changed_model(std::string_view function, const ModelHandle& handle,
                          const Change& change) {
  return on_model(function, handle, [&](Context& context, Model model) {
    change(context, model);
    return make_handle(std::move(model), handle.device, handle.meshes);
  });
}

ModelHandle posed(const ModelHandle& handle, nb::handle time, std::int32_t animation) {
  const auto seconds = value_of<double>(time, {"posed", "time"});
  return changed_model("posed", handle,
                       [&](Context&, Model& model) { pose(model, seconds, animation); });
}

ModelHandle transformed_model(const ModelHandle& handle, nb::handle matrix) {
  const auto by = value_of<Matrix4>(matrix, {"transformed", "matrix"});
  return changed_model("transformed", handle,
                       [&](Context&, Model& model) { transform(by, model); });
}

ModelHandle simplified_model(const ModelHandle& handle, nb::handle triangles) {
  const auto most = value_of<Index>(triangles, {"simplified", "triangles"});
  return changed_model("simplified", handle,
                       [&](Context& context, Model& model) { simplify(context, model, most); });
}

MeshHandle flattened(const ModelHandle& handle) {
  return on_model("flatten", handle, [&](Context& context, const Model& model) {
    return make_handle(flatten(context, model), handle.device);
  });
}

/// Gives the fields of `trilume.Placements`.
Record placements(const ModelHandle& handle) {
  const PlacedMeshes placed = on_model("placements", handle, place_meshes);
  std::vector<std::int32_t> meshes;
  std::vector<std::int32_t> nodes;
  std::vector<Matrix4> transforms;
  for (const MeshPlacement& placement : placed.placements) {
    meshes.push_back(placement.mesh);
    nodes.push_back(placement.node);
    transforms.push_back(placement.transform);
  }
  return named("meshes"_a = handles_of(placed.meshes, handle.device, handle.meshes),
               "sources"_a = placed.sources, "mesh_indices"_a = meshes, "nodes"_a = nodes,
               "transforms"_a = to_matrices(std::move(transforms)));
}

Box3d model_bounds(const ModelHandle& handle) {
  return on_model("bounds", handle,
                  [](Context& context, const Model& model) { return bounds(context, model); });
}

/// Gives the lengths of the model's lists, by the name of one item.
Record list_lengths(const ModelHandle& handle) {
  const Model& model = *handle.model;
  return named("node"_a = model.nodes.size(), "mesh"_a = model.meshes.size(),
               "material"_a = model.materials.size(), "skin"_a = model.skins.size(),
               "animation"_a = model.animations.size(), "light"_a = model.lights.size(),
               "camera"_a = model.cameras.size());
}

auto local_transforms(const ModelHandle& handle) {
  std::vector<Matrix4> all;
  all.reserve(handle.model->nodes.size());
  for (const ModelNode& node : handle.model->nodes)
    all.push_back(node.matrix.value_or(node.transform.matrix()));
  return to_matrices(std::move(all));
}

/// Gives each picture of `PictureList`, or None for one that cannot be read.
std::vector<std::optional<Tensor>> decoded_pictures(const ModelHandle& handle) {
  std::vector<std::optional<Tensor>> all;
  for (Image<std::uint8_t>& image : on_model("images", handle, load_textures)) {
    const Shape pixels{image.height(), image.width()};
    all.emplace_back();
    if (count_of(pixels) > 0) all.back() = adopt_image(std::move(image), pixels);
  }
  return all;
}

/// Gives for each material the pictures of its textures, in the order of their slots.
std::vector<std::vector<std::int32_t>> picture_indices(const ModelHandle& handle) {
  const PictureList pictures(handle.model->materials);
  std::vector<std::vector<std::int32_t>> all;
  for (const Material& material : handle.model->materials) {
    all.emplace_back();
    for (const auto& [slot, texture] : textures_of(material))
      all.back().push_back(pictures.index_of(texture));
  }
  return all;
}

/// The models are on the device.
std::unique_ptr<SceneHandle> scene_of(const std::vector<ModelHandle>& models, nb::handle device) {
  Call call("Scene", device_of(device));
  call.wait_for(call.device());
  auto made = std::make_unique<SceneHandle>();
  std::vector<MeshHandle> known;
  std::vector<Model> all;
  for (const ModelHandle& handle : models) {
    all.push_back(*handle.model);
    known.insert(known.end(), handle.meshes.begin(), handle.meshes.end());
  }
  made->scene =
      call.run([&](Context& context) { return std::make_unique<Scene>(make_scene(context, all)); });
  made->meshes = handles_of(made->scene->meshes(), call.device(), known);
  return made;
}

}  // namespace

std::vector<MeshHandle> handles_of(const std::vector<std::shared_ptr<const Mesh>>& meshes,
                                   Device device, const std::vector<MeshHandle>& known) {
  std::unordered_map<const Mesh*, MeshHandle> by_address;
  for (const MeshHandle& handle : known) by_address.try_emplace(handle.mesh.get(), handle);
  std::vector<MeshHandle> handles;
  handles.reserve(meshes.size());
  for (const std::shared_ptr<const Mesh>& mesh : meshes) {
    const MeshHandle fresh{std::const_pointer_cast<Mesh>(mesh), device};
    handles.push_back(by_address.try_emplace(mesh.get(), fresh).first->second);
  }
  return handles;
}

ModelHandle make_handle(Model model, Device device, const std::vector<MeshHandle>& known) {
  std::vector<std::shared_ptr<const Mesh>> meshes;
  meshes.reserve(model.meshes.size());
  for (const ModelMesh& mesh : model.meshes) meshes.push_back(mesh.mesh);
  return {std::make_shared<Model>(std::move(model)), device, handles_of(meshes, device, known)};
}

void bind_model(nb::module_& module) {
  nb::class_<ModelHandle> type(module, "Model");
  type.def_prop_ro("device", [](const ModelHandle& handle) { return handle.device.name(); })
      .def_ro("meshes", &ModelHandle::meshes, nb::rv_policy::copy)
      .def("copy_to",
           [](const ModelHandle& handle, nb::handle device) {
             const Device to = device_of(device);
             return make_handle(copy_between(*handle.model, handle.device, to), to);
           })
      .def("posed", posed, "time"_a.none(), "animation"_a)
      .def("transformed", transformed_model, "matrix"_a.none())
      .def("simplified", simplified_model, "triangles"_a.none())
      .def("flatten", flattened)
      .def("placements", placements)
      .def("local_transforms", local_transforms)
      .def("world_transforms",
           [](const ModelHandle& handle) { return to_matrices(world_transforms(*handle.model)); })
      .def("images", decoded_pictures)
      .def("image_indices", picture_indices)
      .def("bounds", model_bounds)
      .def("counts", list_lengths);
  module.def("make_model_scene", scene_of, "models"_a, "device"_a);
  bind_model_fields(module, type);
}

}  // namespace trilume::python
