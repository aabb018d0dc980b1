#include "bindings/mesh_fields.h"

#include <algorithm>

#include "bindings/materials.h"
#include "core/require.h"
#include "mesh/checks.h"
#include "mesh/origin.h"

namespace trilume::python {
namespace {

/// In the order of `ScalarType`.
constexpr std::array attribute_types{number_type<std::int8_t>,  number_type<std::uint8_t>,
                                     number_type<std::int16_t>, number_type<std::uint16_t>,
                                     number_type<std::int32_t>, number_type<std::uint32_t>,
                                     number_type<float>,        number_type<double>};

/// Calls `visit(name, buffer)` for each array but the positions.
template <class Visit>
void visit_arrays(Mesh& mesh, const Visit& visit) {
  visit("triangles", mesh.triangles);
  visit("colors", mesh.colors);
  visit("uvs", mesh.uvs);
  visit("normals", mesh.normals);
  visit("uv_triangles", mesh.uv_triangles);
  visit("normal_triangles", mesh.normal_triangles);
  visit("segments", mesh.segments);
  visit("points", mesh.points);
}

void read_positions(Call& call, nb::handle object, Mesh& mesh) {
  const Given given = borrow(call, object, "positions");
  mesh.positions = copy_rows<Vec3f>(call, given);
  call.run([&](Context& context) { require_geometry(context, mesh, call.function()); });
  if (!given.needs_float64()) return;
  const Tensor exact = conform<Vec3d>(call, given, {mesh.positions.size()});
  call.run([&](Context& context) { shift_to_origin(context, mesh, exact.view<const Vec3d>()); });
}

Attribute read_attribute(Call& call, nb::handle name, nb::handle values, Index positions) {
  Attribute attribute{value_of<std::string>(name, call.argument("an attribute's name"))};
  const std::string label = fmt::format("attributes[{}]", nb::repr(name).c_str());
  Given given = borrow(call, values, label);
  if (given.tensor.type == number_type<bool>) given.tensor.type = number_type<std::uint8_t>;
  const Index length = given.list_length(call, {});
  require(length == positions, "{}: {} has {} rows, but positions has {}", call.function(), label,
          length, positions);
  // Files hold no other types.
  NumberType type = given.tensor.type;
  if (std::ranges::count(attribute_types, type) == 0)
    type = type.bytes == 8 ? number_type<std::int32_t> : number_type<float>;
  attribute.type =
      static_cast<ScalarType>(std::ranges::find(attribute_types, type) - attribute_types.begin());
  const Tensor tensor = conform(call, given, type, {length}, 1);
  attribute.values = call.run(
      [&](Context& context) { return to_device(context, tensor.view<const std::byte>()); });
  return attribute;
}

template <class Item>
std::vector<Item> read_records(nb::handle list, const char* name,
                               Item (*read)(nb::handle, std::string_view)) {
  std::vector<Item> items;
  for (const nb::handle fields : list)
    items.push_back(read(fields, fmt::format("Mesh: {}[{}]", name, items.size())));
  return items;
}

template <class T>
Tensor view_of(const MeshHandle& handle, const Buffer<T>& buffer) {
  Tensor tensor = Tensor::over(
      handle.mesh, View<const T>(buffer.data(), buffer.size(), handle.device), {buffer.size()});
  // A wrong index would send kernels out of bounds.
  tensor.is_read_only = tensor.type == number_type<std::int32_t>;
  if (tensor.is_read_only) tensor.storage->on_share = handle.has_shared_indices;
  // Other views of the same buffer may have been handed out.
  tensor.storage->is_shared = true;
  return tensor;
}

nb::dict view_attributes(const MeshHandle& handle) {
  nb::dict all;
  for (const Attribute& attribute : handle.mesh->attributes) {
    Tensor tensor = view_of(handle, attribute.values);
    tensor.type = attribute_types[static_cast<int>(attribute.type)];
    tensor.shape = {handle.mesh->positions.size()};
    all[to_text(attribute.name)] = tensor;
  }
  return all;
}

template <class Item, class Convert>
nb::list list_of(const std::vector<Item>& items, const Convert& convert) {
  nb::list list;
  for (const Item& item : items) list.append(convert(item));
  return list;
}

}  // namespace

MeshHandle mesh_from_fields(nb::handle device, const nb::kwargs& fields) {
  Call call("Mesh", device_of(device));
  Options options(call.function(), fields);
  Mesh mesh;
  read_positions(call, options.find("positions"), mesh);
  visit_arrays(mesh, [&]<class T>(const char* name, Buffer<T>& buffer) {
    if (const nb::handle object = options.find(name); !object.is_none())
      buffer = copy_rows<T>(call, borrow(call, object, name));
  });
  for (const auto [name, values] : nb::borrow<nb::dict>(options.find("attributes")))
    mesh.attributes.push_back(read_attribute(call, name, values, mesh.positions.size()));
  mesh.parts = read_records(options.find("parts"), "parts", part_from);
  mesh.materials = read_records(options.find("materials"), "materials", material_from);
  options.read("objects", mesh.objects);
  options.read("groups", mesh.groups);
  options.read("material_libraries", mesh.material_libraries);
  options.read("up", mesh.up);
  call.run([&](Context& context) { validate(context, mesh, call.function()); });
  return {std::make_shared<Mesh>(std::move(mesh)), call.device()};
}

nb::object mesh_field(const MeshHandle& handle, std::string_view name) {
  Mesh& mesh = *handle.mesh;
  const auto fields_of = [](const auto& record) { return to_fields(record); };
  if (name == "positions") return nb::cast(view_of(handle, mesh.positions));
  if (name == "attributes") return view_attributes(handle);
  if (name == "parts") return list_of(mesh.parts, fields_of);
  if (name == "materials") return list_of(mesh.materials, fields_of);
  if (name == "objects") return list_of(mesh.objects, to_text);
  if (name == "groups") return list_of(mesh.groups, to_text);
  if (name == "material_libraries") return nb::cast(mesh.material_libraries);
  if (name == "origin") return nb::cast(mesh.origin);
  if (name == "up") return nb::cast(mesh.up);
  nb::object found = nb::none();
  visit_arrays(mesh, [&](std::string_view own_name, const auto& buffer) {
    if (own_name == name) found = nb::cast(view_of(handle, buffer));
  });
  return found;
}

}  // namespace trilume::python
