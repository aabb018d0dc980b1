// Carries a mesh's arrays, parts and materials to and from `trilume.Mesh`.

#include <algorithm>

#include "trilume/mesh/measure.h"

#include "bindings/bindings.h"
#include "core/require.h"

namespace trilume {

template <>
inline const Choices choices<TextureWrap>{"repeat", "clamp", "mirror"};
template <>
inline const Choices choices<TextureAlpha>{"blend", "cut_out", "ignore"};

/// A material's texture, which Python holds in one field as a path or as the bytes of a picture.
struct TextureMembers {
  std::filesystem::path& path;
  std::shared_ptr<const std::string>& bytes;
};

void option_rows(Material& o, auto& row) {
  row(o.name, {.name = "name"});
  row(o.color, {.name = "color"});
  row(o.opacity, {.name = "opacity"});
  row(TextureMembers{o.texture, o.embedded_texture}, {.name = "texture"});
  row(o.texture_mapping.scale, {.name = "texture_scale"});
  row(o.texture_mapping.offset, {.name = "texture_offset"});
  row(o.texture_mapping.wrap_u, {.name = "wrap_u"});
  row(o.texture_mapping.wrap_v, {.name = "wrap_v"});
  row(o.texture_alpha, {.name = "texture_alpha"});
  row(o.alpha_cutoff, {.name = "alpha_cutoff"});
  row(o.multiply_colors, {.name = "multiply_colors"});
  row(o.defined, {.name = "defined"});
  row(o.library, {.name = "library"});
  row(o.statements, {.name = "statements"});
}

void option_rows(Part& o, auto& row) {
  row(o.first_triangle, {.name = "first_triangle"});
  row(o.object, {.name = "object"});
  row(o.group, {.name = "group"});
  row(o.material, {.name = "material"});
  row(o.smoothing_group, {.name = "smoothing_group"});
}

}  // namespace trilume

namespace trilume::python {
namespace {

/// Converts a material's texture and its paths, where Python has None for an empty path.
struct MaterialFiles {
  void operator()(nb::handle value, const Argument& argument, TextureMembers& texture) const {
    if (!nb::isinstance<nb::bytes>(value)) return read_value(value, argument, texture.path);
    const auto bytes = nb::borrow<nb::bytes>(value);
    texture.bytes = std::make_shared<std::string>(bytes.c_str(), bytes.size());
  }
  nb::object operator()(const TextureMembers& texture) const {
    if (!texture.bytes) return (*this)(texture.path);
    return nb::bytes(texture.bytes->data(), texture.bytes->size());
  }
  template <std::same_as<std::filesystem::path> Path>
  nb::object operator()(const Path& path) const {
    return path.empty() ? nb::none() : nb::cast(path);
  }
};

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
}

Attribute read_attribute(Call& call, nb::handle name, nb::handle values, Index positions) {
  Attribute attribute{value_of<std::string>(name, call.argument("an attribute's name"))};
  const std::string label = fmt::format("attributes[{}]", nb::repr(name).c_str());
  Given given = borrow(call, values, label);
  if (given.tensor.type == number_type<bool>) given.tensor.type = number_type<std::uint8_t>;
  const Index length = given.list_length(call, {});
  require(length == positions, "{}: {} has {} rows, but positions has {}", call.function(), label,
          length, positions);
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

/// Reads a list of dicts, each with the fields of a `Material` or a `Part`.
template <class Item>
std::vector<Item> read_items(Options& options, const char* name) {
  std::vector<Item> items;
  for (const nb::handle fields : options.find(name)) {
    const std::string place = fmt::format("Mesh: {}[{}]", name, items.size());
    items.push_back(options_among<Item>(place, fields, MaterialFiles{}));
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

nb::typed<nb::dict, nb::str, ArrayObject> view_attributes(const MeshHandle& handle) {
  nb::dict all;
  for (const Attribute& attribute : handle.mesh->attributes) {
    Tensor tensor = view_of(handle, attribute.values);
    tensor.type = attribute_types[static_cast<int>(attribute.type)];
    tensor.shape = {handle.mesh->positions.size()};
    all[to_text(attribute.name)] = to_array(tensor);
  }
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

MeshHandle mesh_from_fields(Call& call, Options& options) {
  Mesh mesh;
  const Given positions = borrow(call, options.find("positions"), "positions");
  visit_arrays(mesh, [&]<class T>(std::string_view name, Buffer<T>& buffer) {
    if (const nb::handle object = options.find(name); !object.is_none())
      buffer = copy_rows<T>(call, name == "positions" ? positions : borrow(call, object, name));
  });
  for (const auto [name, values] : nb::borrow<nb::dict>(options.find("attributes")))
    mesh.attributes.push_back(read_attribute(call, name, values, mesh.positions.size()));
  mesh.parts = read_items<Part>(options, "parts");
  mesh.materials = read_items<Material>(options, "materials");
  options.read("objects", mesh.objects);
  options.read("groups", mesh.groups);
  options.read("material_libraries", mesh.material_libraries);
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
  return to_python((*handle.mesh).*member, MaterialFiles{});
}

}  // namespace

void bind_mesh_fields(nb::module_& module, nb::class_<MeshHandle>& type) {
  module.def("make_mesh", on_device("Mesh", mesh_from_fields));
  type.def("array", view_array)
      .def_prop_ro("attributes", view_attributes)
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
      .def_prop_ro("materials", mesh_member<TupleOf<Record>, &Mesh::materials>)
      .def_prop_ro("objects", mesh_member<TupleOf<nb::str>, &Mesh::objects>)
      .def_prop_ro("groups", mesh_member<TupleOf<nb::str>, &Mesh::groups>)
      .def_prop_ro("material_libraries",
                   mesh_member<TupleOf<std::filesystem::path>, &Mesh::material_libraries>);
}

}  // namespace trilume::python
