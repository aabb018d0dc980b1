// Carries a mesh's arrays, parts and materials to and from `trilume.Mesh`.

#include <algorithm>

#include "trilume/mesh/measure.h"

#include "bindings/bindings.h"
#include "bindings/model/material_fields.h"
#include "core/require.h"

namespace trilume {

void option_rows(Part& o, auto& row) {
  row(o.first_triangle, {.name = "first_triangle"});
  row(o.object, {.name = "object"});
  row(o.group, {.name = "group"});
  row(o.material, {.name = "material"});
  row(o.smoothing_group, {.name = "smoothing_group"});
}

void option_rows(ElementRun& o, auto& row) {
  row(o.first, {.name = "first"});
  row(o.material, {.name = "material"});
}

}  // namespace trilume

namespace trilume::python {
namespace {

/// The types that an attribute can have, in the order of `ScalarType`.
constexpr std::array attribute_types{number_type<std::int8_t>,  number_type<std::uint8_t>,
                                     number_type<std::int16_t>, number_type<std::uint16_t>,
                                     number_type<std::int32_t>, number_type<std::uint32_t>,
                                     number_type<float>,        number_type<double>};

/// Calls `visit(name, buffer)` for each of a mesh's arrays.
template <class Visit>
void visit_arrays(Mesh& mesh, const Visit& visit) {
  visit("positions", mesh.positions);
  visit("triangles", mesh.triangles);
  visit("colors", mesh.colors);
  visit("uvs", mesh.uvs);
  visit("normals", mesh.normals);
  visit("uv_triangles", mesh.uv_triangles);
  visit("normal_triangles", mesh.normal_triangles);
  visit("segments", mesh.segments);
  visit("points", mesh.points);
  visit("alphas", mesh.alphas);
  visit("face_colors", mesh.face_colors);
  visit("tangents", mesh.tangents);
}

/// An array that attributes follow: the field that holds them, its name, and its number of rows.
struct AttributeOwner {
  const char* field;
  const char* name;
  Index rows;
};

Attribute read_attribute(Call& call, nb::handle name, nb::handle values,
                         const AttributeOwner& owner) {
  Attribute attribute{value_of<std::string>(name, call.argument("an attribute's name"))};
  const std::string label = fmt::format("{}[{}]", owner.field, nb::repr(name).c_str());
  Given given = borrow(call, values, label);
  if (given.tensor.type == number_type<bool>) given.tensor.type = number_type<std::uint8_t>;
  const Index length = given.list_length(call, {});
  require(length == owner.rows, "{}: {} has {} rows, but {} has {}", call.function(), label, length,
          owner.name, owner.rows);
  // Files hold no other types, so wider integers and other reals are converted.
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

std::vector<Attribute> read_attributes(Call& call, Options& options, const AttributeOwner& owner) {
  std::vector<Attribute> all;
  for (const auto [name, values] : nb::borrow<nb::dict>(options.find(owner.field)))
    all.push_back(read_attribute(call, name, values, owner));
  return all;
}

/// Reads a list of dicts, each with the fields of a `Part` or an `ElementRun`.
template <class Item>
std::vector<Item> read_items(Options& options, const char* name) {
  std::vector<Item> items;
  for (const nb::handle fields : options.find(name)) {
    const std::string place = fmt::format("Mesh: {}[{}]", name, items.size());
    items.push_back(options_among<Item>(place, fields));
  }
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

template <auto member, auto owner>
nb::typed<nb::dict, nb::str, ArrayObject> view_attributes(const MeshHandle& handle) {
  nb::dict all;
  for (const Attribute& attribute : (*handle.mesh).*member) {
    Tensor tensor = view_of(handle, attribute.values);
    tensor.type = attribute_types[static_cast<int>(attribute.type)];
    tensor.shape = {((*handle.mesh).*owner).size()};
    all[to_text(attribute.name)] = to_array(tensor);
  }
  return all;
}

std::vector<Tensor> view_extra_uvs(const MeshHandle& handle) {
  std::vector<Tensor> all;
  for (const Buffer<Vec2f>& uvs : handle.mesh->extra_uvs) all.push_back(view_of(handle, uvs));
  return all;
}

/// The text of the attributes' long numbers, as bytes, for a copy of the mesh to take over.
nb::typed<nb::dict, nb::str, ArrayObject> view_long_numbers(const MeshHandle& handle) {
  nb::dict all;
  for (const auto& [name, texts] : handle.mesh->exact.attributes) {
    const View<const std::uint8_t> bytes(reinterpret_cast<const std::uint8_t*>(texts.data()),
                                         static_cast<Index>(texts.size_bytes()), handle.device);
    all[to_text(name)] = to_array(Tensor::over(handle.mesh, bytes, {bytes.size()}));
  }
  return all;
}

void take_long_numbers(const MeshHandle& handle, const Record& all) {
  Call call("Mesh", handle.device);
  for (const auto [name, values] : all) {
    const Given given = borrow(call, values, "long numbers");
    const Tensor bytes =
        conform(call, given, number_type<std::uint8_t>, {given.list_length(call, {})}, 1);
    const View<const std::byte> all_bytes = bytes.view<const std::byte>();
    const View<const NumberText> texts(reinterpret_cast<const NumberText*>(all_bytes.data()),
                                       all_bytes.size() / Index{sizeof(NumberText)},
                                       all_bytes.device());
    handle.mesh->exact.attributes[value_of<std::string>(name, call.argument("a name"))] =
        call.run([&](Context& context) { return to_device(context, texts); });
  }
}

ArrayObject view_array(const MeshHandle& handle, std::string_view name) {
  Tensor found;
  visit_arrays(*handle.mesh, [&](std::string_view own_name, const auto& buffer) {
    if (own_name == name) found = view_of(handle, buffer);
  });
  return to_array(found);
}

void read_materials(Call& call, Options& options, Mesh& mesh) {
  mesh.parts = read_items<Part>(options, "parts");
  mesh.segment_materials = read_items<ElementRun>(options, "segment_materials");
  mesh.point_materials = read_items<ElementRun>(options, "point_materials");
  MaterialConverter converter;
  for_each_item(options.find("materials"), call.argument("materials"),
                [&](auto&&... item) { mesh.materials.push_back(converter.read(item...)); });
  options.read("material_libraries", mesh.material_libraries);
}

MeshHandle mesh_from_fields(Call& call, Options& options) {
  Mesh mesh;
  const Given positions = borrow(call, options.find("positions"), "positions");
  visit_arrays(mesh, [&]<class T>(std::string_view name, Buffer<T>& buffer) {
    if (const nb::handle object = options.find(name); !object.is_none())
      buffer = copy_rows<T>(call, name == "positions" ? positions : borrow(call, object, name));
  });
  for_each_item(
      options.find("extra_uvs"), call.argument("extra_uvs"),
      [&](nb::handle uvs, const Argument& argument) {
        mesh.extra_uvs.push_back(copy_rows<Vec2f>(call, borrow(call, uvs, argument.name)));
      });
  mesh.attributes =
      read_attributes(call, options, {"attributes", "positions", mesh.positions.size()});
  mesh.face_attributes =
      read_attributes(call, options, {"face_attributes", "triangles", mesh.triangles.size()});
  read_materials(call, options, mesh);
  options.read("objects", mesh.objects);
  options.read("groups", mesh.groups);
  options.read("up", mesh.up);
  call.run([&](Context& context) { validate(context, mesh, call.function()); });
  if (positions.needs_float64()) {
    const Tensor exact = conform<Vec3d>(call, positions, {mesh.positions.size()});
    call.run([&](Context& context) { shift_to_origin(context, mesh, exact.view<const Vec3d>()); });
  }
  return make_handle(std::move(mesh), call.device());
}

/// Returns a member of the mesh, which the stub shows as a `Shown`.
template <class Shown, auto member>
nb::typed<nb::object, Shown> mesh_member(const MeshHandle& handle) {
  return to_python((*handle.mesh).*member);
}

}  // namespace

void bind_mesh_fields(nb::module_& module, nb::class_<MeshHandle>& type) {
  module.def("make_mesh", on_device("Mesh", mesh_from_fields));
  type.def("array", view_array)
      .def_prop_ro("attributes", view_attributes<&Mesh::attributes, &Mesh::positions>)
      .def_prop_ro("face_attributes", view_attributes<&Mesh::face_attributes, &Mesh::triangles>)
      .def_prop_ro("extra_uvs", view_extra_uvs)
      .def_prop_ro("long_numbers", view_long_numbers)
      .def("take_long_numbers", take_long_numbers)
      .def_prop_ro("has_exact_positions",
                   [](const MeshHandle& handle) { return !handle.mesh->exact.positions.empty(); })
      .def("coordinates",
           [](const MeshHandle& handle) {
             return Tensor::adopt(on_mesh("coordinates", handle, file_coordinates), handle.device);
           })
      .def_prop_ro("origin", mesh_member<Vec3d, &Mesh::origin>)
      .def_prop_ro("up", mesh_member<Vec3d, &Mesh::up>)
      .def_prop_ro("parts", mesh_member<TupleOf<Record>, &Mesh::parts>)
      .def_prop_ro("segment_materials", mesh_member<TupleOf<Record>, &Mesh::segment_materials>)
      .def_prop_ro("point_materials", mesh_member<TupleOf<Record>, &Mesh::point_materials>)
      .def_prop_ro("material_count",
                   [](const MeshHandle& handle) { return handle.mesh->materials.size(); })
      .def_prop_ro("materials",
                   [](const MeshHandle& handle) {
                     return MaterialConverter().to_tuple(handle.mesh->materials);
                   })
      .def_prop_ro("objects", mesh_member<TupleOf<nb::str>, &Mesh::objects>)
      .def_prop_ro("groups", mesh_member<TupleOf<nb::str>, &Mesh::groups>)
      .def_prop_ro("material_libraries",
                   mesh_member<TupleOf<std::filesystem::path>, &Mesh::material_libraries>);
}

}  // namespace trilume::python
