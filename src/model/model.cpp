#include "trilume/model/model.h"

#include <numeric>

#include "core/require.h"
#include "model/graph.h"

namespace trilume {
namespace {

/// Copies a model into `owner`'s memory. `copier` does the copying.
Model copy_model(Context& copier, const Model& model, Context& owner, std::string_view function) {
  require_structure(model, function);
  const auto copied = [&]<class T>(const Buffer<T>& from) {
    Buffer<T> to(owner, from.size());
    copy(copier, from, to.view());
    return to;
  };
  Model result = model;
  std::map<const Mesh*, std::shared_ptr<const Mesh>> copies;
  for (ModelMesh& entry : result.meshes) {
    std::shared_ptr<const Mesh>& mesh = copies[entry.mesh.get()];
    if (!mesh) {
      mesh = std::make_shared<Mesh>(&copier == &owner ? to_device(owner, *entry.mesh)
                                                      : to_host(copier, *entry.mesh, owner));
    }
    entry.mesh = mesh;
    if (!entry.deformation) continue;
    const Deformation& from = *entry.deformation;
    Deformation to{from.influences, copied(from.joints), copied(from.weights)};
    for (const auto& [name, positions, normals, tangents] : from.targets)
      to.targets.push_back({name, copied(positions), copied(normals), copied(tangents)});
    to.dual_quaternion_shares = copied(from.dual_quaternion_shares);
    entry.deformation = std::make_shared<Deformation>(std::move(to));
  }
  return result;
}

}  // namespace

Model make_model(Mesh mesh) { return make_model(std::make_shared<Mesh>(std::move(mesh))); }

Model make_model(std::shared_ptr<const Mesh> mesh) {
  require(mesh != nullptr, "make_model: the mesh is null");
  Model model{.nodes = {{.mesh = 0}},
              .scenes = {{.nodes = {0}}},
              .materials = mesh->materials,
              .up = mesh->up,
              .asset_paths = mesh->asset_paths};
  std::vector<std::int32_t> materials(mesh->materials.size());
  std::iota(materials.begin(), materials.end(), 0);
  model.meshes.push_back({.mesh = std::move(mesh), .materials = std::move(materials)});
  return model;
}

ModelMesh& add_mesh(Model& model, Mesh mesh) {
  require(mesh.materials.empty(), "add_mesh: the mesh has materials of its own");
  ModelMesh entry;
  std::map<std::int32_t, std::int32_t> slots;
  const auto make_local = [&](std::int32_t& material) {
    require(material >= -1 && material < std::ssize(model.materials),
            "add_mesh: the mesh names material {}, but there are {}", material,
            model.materials.size());
    if (material < 0) return;
    const auto [slot, is_new] = slots.emplace(material, slots.size());
    if (is_new) {
      entry.materials.push_back(material);
      mesh.materials.push_back(model.materials[material]);
    }
    material = slot->second;
  };
  for (Part& part : mesh.parts) make_local(part.material);
  for (ElementRun& run : mesh.segment_materials) make_local(run.material);
  for (ElementRun& run : mesh.point_materials) make_local(run.material);
  mesh.up = model.up;
  entry.mesh = std::make_shared<Mesh>(std::move(mesh));
  return model.meshes.emplace_back(std::move(entry));
}

Model to_device(Context& context, const Model& model) {
  return copy_model(context, model, context, "to_device");
}

Model to_host(Context& context, const Model& model, Context& host) {
  require(host.device().is_cpu(), "to_host: the host context is on {}", host.device().name());
  return copy_model(context, model, host, "to_host");
}

}  // namespace trilume
