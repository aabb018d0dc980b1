// Carries a model's nodes, meshes, materials and animations to and from `trilume.Model`.

#include <algorithm>

#include "bindings/model/material_fields.h"
#include "bindings/model/model_handle.h"
#include "bindings/model/model_tables.h"
#include "core/require.h"

namespace trilume::python {
namespace {

using Keyframes = std::shared_ptr<const std::vector<float>>;

/// Views numbers that `owner` keeps alive, and that nothing may change.
template <class T>
ArrayObject read_only_view(std::shared_ptr<const void> owner, View<const T> values,
                           const Shape& shape) {
  Tensor tensor = Tensor::over(std::move(owner), values, shape);
  tensor.is_read_only = true;
  return to_array(tensor);
}

/// Views a list as a NumPy array of `Number`, with the leading axes `shape`.
template <class Number, class Item>
nb::object to_numpy(const std::shared_ptr<const std::vector<Item>>& items, const Shape& shape) {
  const auto* first = reinterpret_cast<const Number*>(items->data());
  return read_only_view(items, View<const Number>(first, count_of(shape), Device::cpu()), shape)
      .attr("numpy")();
}

/// Copies one member of each instance's transform to a NumPy array.
template <class Vector>
nb::object gather_member(const std::vector<NodeTransform>& all, Vector NodeTransform::* member) {
  auto rows = std::make_shared<std::vector<Vector>>(all.size());
  std::ranges::transform(all, rows->begin(), member);
  return to_numpy<Vector, Vector>(rows, {std::ssize(all)});
}

/// Reads one field of a `trilume.Instances`. The first, which is required, gives their number.
template <class Vector>
void scatter_member(nb::handle instances, const Argument& argument, const char* field,
                    Vector NodeTransform::* member, std::vector<NodeTransform>& all) {
  const nb::object value = instances.attr(field);
  if (value.is_none()) return;
  const std::string name = fmt::format("{}.{}", argument.name, field);
  const std::vector<Vector> rows = host_rows<Vector>(argument.function, value, name);
  if (all.empty()) all.resize(rows.size());
  require(rows.size() == all.size(), "{}: {} has {} rows, but there are {} instances",
          argument.function, name, rows.size(), all.size());
  for (std::size_t i = 0; i < rows.size(); ++i) all[i].*member = rows[i];
}

template <ClassName name>
void require_class(nb::handle value, const Argument& argument) {
  if (!nb::isinstance(value, PackageClass<name>::get()))
    argument.refuse(fmt::format("a {}", name.text), value);
}

/// The `custom` of "support/records.h" for models.
struct ModelValues {
  MaterialConverter& converter;

  void operator()(nb::handle value, const Argument& argument, Material& material) const {
    material = converter.read(value, argument);
  }
  void operator()(nb::handle value, const Argument& argument, OptionalIndex& target) const {
    target.index = value.is_none() ? -1 : value_of<std::int32_t>(value, argument);
  }
  void operator()(nb::handle value, const Argument& argument, Keyframes& target) const {
    Call call(argument.function, Device::cpu());
    const Given given = borrow(call, value, argument.name);
    const Tensor numbers = conform<float>(call, given, given.tensor.shape);
    target =
        std::make_shared<std::vector<float>>(to_host(call.context(), numbers.view<const float>()));
  }
  void operator()(nb::handle value, const Argument& argument, KeyframeValues& target) const {
    (*this)(value, argument, target.values);
  }
  void operator()(nb::handle value, const Argument& argument,
                  std::vector<NodeTransform>& all) const {
    if (value.is_none()) return;
    require_class<"Instances">(value, argument);
    scatter_member(value, argument, "translations", &NodeTransform::translation, all);
    require(!all.empty(), "{}: {} has no translations; for no instance, leave out the node's mesh",
            argument.function, argument.name);
    scatter_member(value, argument, "rotations", &NodeTransform::rotation, all);
    scatter_member(value, argument, "scales", &NodeTransform::scale, all);
  }

  nb::object operator()(const std::vector<Material>& all) const { return converter.to_tuple(all); }
  nb::object operator()(const OptionalIndex& given) const {
    return given.index < 0 ? nb::none() : nb::cast(given.index);
  }
  nb::object operator()(const Keyframes& times) const {
    return to_numpy<float>(times, {std::ssize(*times)});
  }
  nb::object operator()(const KeyframeValues& given) const {
    Shape shape{std::ssize(*given.channel.times)};
    if (given.channel.interpolation == KeyframeInterpolation::cubic_spline) shape.push_back(3);
    shape.push_back(std::ssize(*given.values) / count_of(shape));
    return to_numpy<float>(given.values, shape);
  }
  nb::object operator()(const std::vector<Matrix4>& all) const { return to_matrices(all); }
  nb::object operator()(const std::vector<NodeTransform>& all) const {
    if (all.empty()) return nb::none();
    return construct<"Instances">(gather_member(all, &NodeTransform::translation),
                                  gather_member(all, &NodeTransform::rotation),
                                  gather_member(all, &NodeTransform::scale));
  }
};

/// Calls `visit(name, buffer)` for each of a morph target's arrays.
template <class Target, class Visit>
void visit_offsets(Target& target, const Visit& visit) {
  visit("positions", target.positions);
  visit("normals", target.normals);
  visit("tangents", target.tangents);
}

/// Views one of a deformation's arrays, or gives None if it is empty.
template <class T>
nb::object view_deformation(const ModelMesh& mesh, const Buffer<T>& buffer, const Shape& shape) {
  if (buffer.empty()) return nb::none();
  return read_only_view(mesh.deformation, buffer.view(), shape);
}

nb::object details_of(const ModelMesh& mesh) {
  Record fields =
      named("name"_a = to_python(mesh.name), "materials"_a = to_python(mesh.materials),
            "morph_weights"_a = to_python(mesh.morph_weights),
            "variants"_a = to_python(mesh.variants), "extras"_a = to_python(mesh.extras));
  if (!mesh.deformation) return construct<"MeshDetails">(**fields);
  const Shape rows{mesh.mesh->positions.size(), mesh.deformation->influences};
  fields["joints"] = view_deformation(mesh, mesh.deformation->joints, rows);
  fields["weights"] = view_deformation(mesh, mesh.deformation->weights, rows);
  fields["dual_quaternion_shares"] =
      view_deformation(mesh, mesh.deformation->dual_quaternion_shares, {rows[0]});
  nb::list targets;
  for (const MorphTarget& target : mesh.deformation->targets) {
    Record offsets = named("name"_a = to_python(target.name));
    visit_offsets(target, [&](const char* name, const Buffer<Vec3f>& buffer) {
      offsets[name] = view_deformation(mesh, buffer, {buffer.size()});
    });
    targets.append(construct<"MorphTarget">(**offsets));
  }
  return construct<"MeshDetails">("morph_targets"_a = nb::tuple(targets), **fields);
}

/// Reads the joints or the weights, which have a row of `influences` numbers for each position.
template <class T>
Buffer<T> read_influences(Call& call, nb::handle value, const std::string& name,
                          std::int32_t& influences) {
  if (value.is_none()) return {};
  const Given given = borrow(call, value, name);
  const Shape& shape = given.tensor.shape;
  require(shape.size() == 2 && shape[1] <= INT32_MAX && (influences == 0 || influences == shape[1]),
          "{}: {} must have a row for each position and a column for each joint, not the shape {}",
          call.function(), name, describe_shape(shape));
  influences = static_cast<std::int32_t>(shape[1]);
  const Tensor tensor = conform<T>(call, given, shape);
  return call.run([&](Context& context) { return to_device(context, tensor.view<const T>()); });
}

MorphTarget read_morph_target(Call& call, nb::handle value, const Argument& argument) {
  require_class<"MorphTarget">(value, argument);
  MorphTarget target{value_of<std::string>(value.attr("name"), argument)};
  visit_offsets(target, [&](const char* field, Buffer<Vec3f>& buffer) {
    const std::string name = fmt::format("{}.{}", argument.name, field);
    if (const nb::object rows = value.attr(field); !rows.is_none())
      buffer = copy_rows<Vec3f>(call, borrow(call, rows, name));
  });
  return target;
}

std::shared_ptr<const Deformation> read_deformation(Call& call, nb::handle details,
                                                    const std::string& name) {
  auto read = std::make_shared<Deformation>();
  read->joints = read_influences<std::uint16_t>(call, details.attr("joints"), name + ".joints",
                                                read->influences);
  read->weights =
      read_influences<float>(call, details.attr("weights"), name + ".weights", read->influences);
  if (const nb::object shares = details.attr("dual_quaternion_shares"); !shares.is_none()) {
    read->dual_quaternion_shares =
        copy_rows<float>(call, borrow(call, shares, name + ".dual_quaternion_shares"));
  }
  for_each_item(details.attr("morph_targets"), call.argument(name + ".morph_targets"),
                [&](auto&&... item) { read->targets.push_back(read_morph_target(call, item...)); });
  return read->influences > 0 || !read->targets.empty() ? read : nullptr;
}

/// Makes the model that a call's keywords describe.
class ModelReader {
 public:
  ModelReader(Call& call, Model base) : call_(call), model_(std::move(base)) {
    for (Material& material : model_.materials)
      material = converter_.with_shared_pictures(std::move(material));
  }

  /// Reads the fields that are given, of which the meshes and their details come together.
  ModelHandle read(const Record& fields, std::vector<MeshHandle> meshes) {
    for_each_option(model_, OptionUse::keyword, [&](auto& member, const Option& option) {
      if (const nb::handle name = interned(option.name); fields.contains(name))
        read_member(fields[name], call_.argument(option.name), member, option,
                    ModelValues{converter_});
    });
    if (fields.contains("meshes")) {
      meshes = nb::cast<std::vector<MeshHandle>>(fields["meshes"]);
      read_meshes(meshes, fields["mesh_details"]);
    }
    call_.wait_for(call_.device());
    call_.run([&](Context& context) {
      validate(context, model_, call_.function());
      for (ModelMesh& mesh : model_.meshes) bring_up_to_date(context, mesh);
    });
    return make_handle(std::move(model_), call_.device(), meshes);
  }

 private:
  void read_meshes(const std::vector<MeshHandle>& meshes, nb::handle details) {
    require(nb::len(details) == meshes.size(), "{}: there are {} mesh_details for {} meshes",
            call_.function(), nb::len(details), meshes.size());
    model_.meshes.clear();
    for_each_item(details, call_.argument("mesh_details"), [&](auto&&... item) {
      model_.meshes.push_back(read_mesh(meshes.at(model_.meshes.size()), item...));
    });
  }

  ModelMesh read_mesh(const MeshHandle& handle, nb::handle details, const Argument& argument) {
    require_class<"MeshDetails">(details, argument);
    ModelMesh mesh{.mesh = handle.mesh,
                   .deformation = read_deformation(call_, details, std::string(argument.name))};
    const auto read_field = [&](const char* field, auto& member) {
      const std::string name = fmt::format("{}.{}", argument.name, field);
      read_member(details.attr(field), call_.argument(name), member, {}, nullptr);
    };
    read_field("name", mesh.name);
    read_field("morph_weights", mesh.morph_weights);
    read_field("variants", mesh.variants);
    read_field("extras", mesh.extras);
    if (details.attr("materials").is_none()) {
      for (const Material& own : handle.mesh->materials) mesh.materials.push_back(find_or_add(own));
    } else {
      read_field("materials", mesh.materials);
    }
    return mesh;
  }

  std::int32_t find_or_add(const Material& own) {
    std::vector<Material>& all = model_.materials;
    Material material = converter_.with_shared_pictures(own);
    const auto index = std::ranges::find(all, material) - all.begin();
    if (index == std::ssize(all)) all.push_back(std::move(material));
    return static_cast<std::int32_t>(index);
  }

  /// Replaces a mesh whose materials or upward direction are not the model's.
  void bring_up_to_date(Context& context, ModelMesh& mesh) {
    std::vector<Material> wanted;
    wanted.reserve(mesh.materials.size());
    for (const std::int32_t index : mesh.materials) wanted.push_back(model_.materials[index]);
    if (mesh.mesh->materials == wanted && mesh.mesh->up == model_.up) return;
    auto updated = std::make_shared<Mesh>(to_device(context, *mesh.mesh));
    updated->materials = std::move(wanted);
    updated->up = model_.up;
    mesh.mesh = std::move(updated);
  }

  Call& call_;
  Model model_;
  MaterialConverter converter_;
};

nb::typed<nb::object, nb::any> model_field(const ModelHandle& handle, std::string_view name) {
  MaterialConverter converter;
  nb::object found = nb::none();
  for_each_option(*handle.model, OptionUse::keyword, [&](const auto& member, const Option& option) {
    if (option.name == name) found = to_python(member, ModelValues{converter});
  });
  return found;
}

TupleOf<PackageClass<"MeshDetails">> mesh_details(const ModelHandle& handle) {
  nb::list all;
  for (const ModelMesh& mesh : handle.model->meshes) all.append(details_of(mesh));
  return nb::tuple(all);
}

}  // namespace

nb::typed<nb::object, nb::any> to_matrices(std::vector<Matrix4> matrices) {
  const Shape shape{std::ssize(matrices), 4, 4};
  return to_numpy<double, Matrix4>(std::make_shared<std::vector<Matrix4>>(std::move(matrices)),
                                   shape);
}

void bind_model_fields(nb::module_& module, nb::class_<ModelHandle>& type) {
  module.def("make_model", [](nb::handle device, const Record& fields) {
    Call call("Model", device_of(device));
    return ModelReader(call, {}).read(fields, {});
  });
  type.def("field", model_field)
      .def("mesh_details", mesh_details)
      .def("replace", [](const ModelHandle& handle, const Record& fields) {
        Call call("replace", handle.device);
        return ModelReader(call, *handle.model).read(fields, handle.meshes);
      });
}

}  // namespace trilume::python
