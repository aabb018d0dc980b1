#include <algorithm>
#include <initializer_list>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/mesh/mesh_reading.h"
#include "io/mesh/ply/ply_body.h"

namespace trilume {
namespace {

using Use = PlyField::Use;
using Names = std::initializer_list<std::string_view>;

/// Returns the index of a property, or -1 when there is none.
int find_property(const PlyElement& element, std::string_view name, bool is_list) {
  const auto found = std::ranges::find_if(element.properties, [&](const PlyProperty& property) {
    return property.length_type.has_value() == is_list && lower_case(property.name) == name;
  });
  return found == element.properties.end() ? -1
                                           : static_cast<int>(found - element.properties.begin());
}

/// Sends the first of several sets of names that the element has in full to a new array. Returns
/// the first property's type, or nothing.
template <class Vector>
std::optional<ScalarType> store_vectors(Context& context, const PlyElement& element,
                                        std::initializer_list<Names> choices, Use use,
                                        Buffer<Vector>& array, std::vector<PlyField>& fields) {
  for (const Names names : choices) {
    if (std::ranges::any_of(
            names, [&](std::string_view name) { return find_property(element, name, false) < 0; }))
      continue;
    array = Buffer<Vector>(context, element.rows);
    int k = 0;
    for (const std::string_view name : names) {
      PlyField& field = fields[find_property(element, name, false)];
      field.use = use;
      field.column = Column::of(array.data(), k++);
    }
    return fields[find_property(element, *names.begin(), false)].type;
  }
  return std::nullopt;
}

void store_vertices(Context& context, const InputFile& file, const PlyElement& element, Mesh& mesh,
                    PlyFields& result) {
  require_within_limit(file, element.rows, "positions");
  std::vector<PlyField>& fields = result.elements.back();
  if (!store_vectors(context, element, {{"x", "y", "z"}}, Use::store_coordinate, mesh.positions,
                     fields)) {
    throw ParseError(file.name(), element.line,
                     "the element vertex needs the properties x, y and z");
  }
  store_vectors(context, element, {{"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"}},
                Use::store, mesh.normals, fields);
  store_vectors(context, element,
                {{"s", "t"}, {"u", "v"}, {"texture_u", "texture_v"}, {"texture_s", "texture_t"}},
                Use::store, mesh.uvs, fields);
  const std::optional<ScalarType> color_type = store_vectors(
      context, element,
      {{"red", "green", "blue"}, {"diffuse_red", "diffuse_green", "diffuse_blue"}, {"r", "g", "b"}},
      Use::store, mesh.colors, fields);
  result.color_scale = color_type == ScalarType::uint8 ? 255 : 0;
  result.vertex_count = element.rows;

  for (std::size_t i = 0; i < fields.size(); ++i) {
    PlyField& field = fields[i];
    if (field.use == Use::store_coordinate && field.type != ScalarType::float32)
      result.wide_coordinates = true;
    if (field.use != Use::skip || field.is_list) continue;
    mesh.attributes.push_back(
        {element.properties[i].name, field.type, {context, element.rows * size_of(field.type)}});
    field.use = Use::store;
    field.column = {mesh.attributes.back().values.data(),
                    static_cast<std::uint16_t>(size_of(field.type)), field.type};
  }
}

}  // namespace

PlyFields fields_into_mesh(Context& context, const InputFile& file, const PlyHeader& header,
                           Mesh& mesh) {
  PlyFields result{.wide_coordinates = header.ascii};
  for (const PlyElement& element : header.elements) {
    std::vector<PlyField>& fields = result.elements.emplace_back();
    for (const PlyProperty& property : element.properties) {
      fields.push_back({.is_list = property.length_type.has_value(),
                        .type = property.type,
                        .length_type = property.length_type.value_or(property.type)});
    }
    if (element.rows == 0) continue;
    if (element.name == "vertex") store_vertices(context, file, element, mesh, result);
    if (element.name == "tristrips")
      throw ParseError(file.name(), element.line, "triangle strips cannot be read from PLY");
    if (element.name == "edge") result.skipped.emplace_back("edges");
    if (element.name != "face") continue;
    if (find_property(element, "texcoord", true) >= 0)
      result.skipped.emplace_back("texture coordinates of faces");
    if (find_property(element, "red", false) >= 0) result.skipped.emplace_back("colours of faces");
    const int corners = std::max(find_property(element, "vertex_indices", true),
                                 find_property(element, "vertex_index", true));
    if (corners < 0)
      throw ParseError(file.name(), element.line,
                       "the element face needs the list vertex_indices or vertex_index");
    fields[corners].use = Use::corners;
  }
  if (result.vertex_count == 0) throw ParseError(file.name(), 0, "the file has no vertices");
  return result;
}

PlyFields fields_into_coordinates(PlyFields fields, const Mesh& mesh, Buffer<Vec3d>& coordinates) {
  for (std::vector<PlyField>& element : fields.elements) {
    for (PlyField& field : element) {
      if (field.use == Use::store_coordinate) {
        const auto axis =
            reinterpret_cast<const float*>(field.column.first) - &mesh.positions.data()->x;
        field.column = Column::of(coordinates.data(), static_cast<int>(axis));
      } else {
        field.use = Use::skip;
      }
    }
  }
  return fields;
}

}  // namespace trilume
