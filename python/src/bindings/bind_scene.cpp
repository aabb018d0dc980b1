// Binds the building and moving of scenes.

#include <algorithm>

#include <nanobind/stl/unique_ptr.h>
#include <unistd.h>

#include "bindings/bindings.h"
#include "core/require.h"

namespace trilume::python {
namespace {

std::vector<Matrix4> read_transforms(std::string_view function, nb::handle object) {
  Call call(function, Device::cpu());
  const Given given = borrow(call, object, "transforms");
  const Index count = given.tensor.shape == Shape{4, 4} ? 1 : given.list_length(call, {4, 4});
  const Tensor numbers = conform(call, given, number_type<double>, {count, 4, 4}, alignof(Matrix4));
  return to_host(call.context(), numbers.view<const Matrix4>());
}

std::vector<Instance> read_instances(Index meshes, nb::handle transforms, nb::handle mesh_indices) {
  std::vector<Matrix4> matrices;
  std::vector<std::int32_t> indices;
  if (!transforms.is_none()) matrices = read_transforms("Scene", transforms);
  if (!mesh_indices.is_none()) {
    indices = host_rows<std::int32_t>("Scene", mesh_indices, "mesh_indices");
  } else if (meshes == 1 && !transforms.is_none()) {
    indices.resize(matrices.size());
  } else {
    for (std::int32_t mesh = 0; mesh < meshes; ++mesh) indices.push_back(mesh);
  }
  if (transforms.is_none()) matrices.resize(indices.size());
  require(matrices.size() == indices.size(), "Scene: transforms has {} rows, but {} has {}",
          matrices.size(),
          mesh_indices.is_none() ? "without mesh_indices it needs one for each mesh, and meshes"
                                 : "mesh_indices",
          indices.size());
  std::vector<Instance> instances(indices.size());
  for (std::size_t i = 0; i < instances.size(); ++i) instances[i] = {indices[i], matrices[i]};
  return instances;
}

std::unique_ptr<SceneHandle> make_scene(const std::vector<MeshHandle>& meshes,
                                        nb::handle transforms, nb::handle mesh_indices,
                                        nb::handle device) {
  std::vector<Instance> instances = read_instances(std::ssize(meshes), transforms, mesh_indices);
  std::vector<std::shared_ptr<const Mesh>> shared;
  shared.reserve(meshes.size());
  for (const MeshHandle& mesh : meshes) shared.push_back(mesh.mesh);
  Call call("Scene", device_of(device));
  call.wait_for(call.device());
  auto handle = std::make_unique<SceneHandle>();
  handle->meshes = meshes;
  handle->scene = call.run([&](Context& context) {
    return std::make_unique<Scene>(context, std::move(shared), std::move(instances));
  });
  return handle;
}

void move_mesh(SceneCall& call, Mesh& mesh, nb::handle object) {
  const Given given = borrow(call, object, "positions");
  const Index count = given.list_length(call, {3});
  with_real(mesh.origin != Vec3d{}, [&]<class Real>(Real) {
    const Tensor positions = conform<Vec3<Real>>(call, given, {count});
    call.run([&](Context& context) {
      call.scene().refit(context, mesh, positions.view<const Vec3<Real>>());
    });
  });
}

void refit(SceneHandle& handle, nb::handle positions, nb::handle mesh) {
  SceneCall call("refit", handle, SceneCall::Access::change);
  call.wait_for(call.device());
  ++handle.refits;
  const Index count = std::ssize(handle.meshes);
  if (positions.is_none() && mesh.is_none())
    return call.run([&](Context& context) { call.scene().refit(context); });
  require(!mesh.is_none() || count == 1,
          "refit: say which mesh the positions are for; the scene has {}", count);
  const auto index = mesh.is_none() ? 0 : value_of<std::int32_t>(mesh, call.argument("mesh"));
  require(index >= 0 && index < count, "refit: there is no mesh {}; the scene has {}", index,
          count);
  if (positions.is_none())
    return call.run([&](Context& context) { call.scene().refit(context, index); });
  move_mesh(call, *handle.meshes[index].mesh, positions);
}

void set_transforms(SceneHandle& handle, nb::handle transforms) {
  const std::vector<Matrix4> matrices = read_transforms("set_transforms", transforms);
  SceneCall call("set_transforms", handle, SceneCall::Access::change);
  call.run([&](Context& context) { call.scene().set_transforms(context, matrices); });
}

/// Copies one member of every instance into a new array on the CPU.
template <class Number, auto member, Index... row>
Tensor gather_instances(SceneHandle& handle) {
  SceneCall call("transforms", handle);
  const std::vector<Instance>& instances = call.scene().instances();
  Tensor all = Tensor::allocate(call.context_on(Device::cpu()), number_type<Number>,
                                {std::ssize(instances), row...});
  using Member = std::remove_reference_t<decltype(Instance().*member)>;
  std::ranges::transform(instances, all.view<Member>().data(), member);
  all.is_read_only = true;
  return all;
}

template <auto get>
auto property(SceneHandle& handle) {
  return (SceneCall("Scene", handle).scene().*get)();
}

}  // namespace

SceneCall::SceneCall(std::string_view function, SceneHandle& handle, Access access)
    : Call(function, handle.scene->device()), handle_(handle) {
  if (const pid_t process = getpid(); std::exchange(handle.process, process) != process)
    handle.users = std::min(handle.users, 0);
  if (handle.users < 0 || (handle.users > 0 && access == Access::change))
    throw Error(fmt::format("{}: another call is {} the scene", function,
                            handle.users < 0 ? "changing" : "using"));
  handle.users = access == Access::change ? -1 : handle.users + 1;
}

void SceneCall::prepare_meshes() {
  wait_for(device());
  for (std::size_t i = 0; i < handle_.meshes.size(); ++i) {
    if (!*handle_.meshes[i].has_shared_indices) continue;
    const std::string name = fmt::format("{}: mesh {}", function(), i);
    run([&](Context& context) { validate(context, *scene().meshes()[i], name); });
  }
}

SceneCall::~SceneCall() { handle_.users = std::max(handle_.users - 1, 0); }

void bind_scene(nb::module_& module) {
  nb::class_<SceneHandle>(module, "Scene")
      .def_prop_ro("device",
                   [](const SceneHandle& handle) { return handle.scene->device().name(); })
      .def_ro("meshes", &SceneHandle::meshes, nb::rv_policy::copy)
      .def_prop_ro("bounds", property<&Scene::bounds>)
      .def_prop_ro("origin", property<&Scene::origin>)
      .def_prop_ro("needs_float64", property<&Scene::needs_float64>)
      .def_prop_ro("triangle_count", property<&Scene::triangle_count>)
      .def_prop_ro("size_bytes", property<&Scene::size_bytes>)
      .def_prop_ro("transforms", gather_instances<double, &Instance::transform, 4, 4>)
      .def_prop_ro("mesh_indices", gather_instances<std::int32_t, &Instance::mesh>)
      .def("refit", refit, "positions"_a.none(), "mesh"_a.none())
      .def("set_transforms", set_transforms, "transforms"_a.none());
  module.def("make_scene", make_scene, "meshes"_a, "transforms"_a.none(), "mesh_indices"_a.none(),
             "device"_a);
}

}  // namespace trilume::python
