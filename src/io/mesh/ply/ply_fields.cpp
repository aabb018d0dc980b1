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

/// Returns the fields of the first of several sets of names that the element has in full.
std::vector<PlyField*> find_vector(const PlyElement& element, std::initializer_list<Names> choices,
                                   std::vector<PlyField>& fields) {
  for (const Names names : choices) {
    std::vector<PlyField*> found;
    for (const std::string_view name : names) {
      if (const int index = find_property(element, name, false); index >= 0)
        found.push_back(&fields[index]);
    }
    if (found.size() == names.size()) return found;
  }
  return {};
}

/// Sends the fields, if there are any, to a new array.
template <class Vector>
void store_vectors(Context& context, Index rows, const std::vector<PlyField*>& fields, Use use,
                   Buffer<Vector>& array) {
  if (fields.empty()) return;
  array = Buffer<Vector>(context, rows);
  for (int k = 0; k < std::ssize(fields); ++k) {
    fields[k]->use = use;
    fields[k]->column = Column::of(array.data(), k);
  }
}

void store_vertices(Context& context, const InputFile& file, const PlyElement& element, bool ascii,
                    bool exact, const Float32Watch& watch, Mesh& mesh, PlyFields& result) {
  require_within_limit(file, element.rows, "positions");
  std::vector<PlyField>& fields = result.elements.back();
  const auto is_float32 = [](const PlyField* field) { return field->type == ScalarType::float32; };
  const auto is_wide = [&](const std::vector<PlyField*>& vector) {
    return ascii || !std::ranges::all_of(vector, is_float32);
  };
  const auto store = [&](const std::vector<PlyField*>& vector, Use use, auto& held, auto& wide) {
    if (watch.is_on() && mesh.exact.are_decimal) {
      for (PlyField* field : vector) field->watch = watch.flag();
    } else if (exact && is_wide(vector)) {
      return store_vectors(context, element.rows, vector, use, wide);
    }
    store_vectors(context, element.rows, vector, use, held);
  };
  const std::vector<PlyField*> position = find_vector(element, {{"x", "y", "z"}}, fields);
  if (position.empty()) {
    throw ParseError(file.name(), element.line,
                     "the element vertex needs the properties x, y and z");
  }
  result.wide_coordinates = is_wide(position);
  mesh.exact.are_decimal = ascii && std::ranges::all_of(position, is_float32);
  store(position, Use::store_coordinate, mesh.positions, mesh.exact.positions);
  store(find_vector(element, {{"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"}}, fields),
        Use::store, mesh.normals, mesh.exact.normals);
  store(
      find_vector(element,
                  {{"s", "t"}, {"u", "v"}, {"texture_u", "texture_v"}, {"texture_s", "texture_t"}},
                  fields),
      Use::store, mesh.uvs, mesh.exact.uvs);
  const std::vector<PlyField*> color = find_vector(
      element,
      {{"red", "green", "blue"}, {"diffuse_red", "diffuse_green", "diffuse_blue"}, {"r", "g", "b"}},
      fields);
  store_vectors(context, element.rows, color, Use::store, mesh.colors);
  result.color_scale = !color.empty() && color[0]->type == ScalarType::uint8 ? 255 : 0;
  result.vertex_count = element.rows;

  for (std::size_t i = 0; i < fields.size(); ++i) {
    PlyField& field = fields[i];
    if (field.use != Use::skip || field.is_list) continue;
    mesh.attributes.push_back(
        {element.properties[i].name, field.type, {context, element.rows * size_of(field.type)}});
    result.attributes.emplace_back(result.elements.size() - 1, i);
    field.use = Use::store;
    field.column = {mesh.attributes.back().values.data(),
                    static_cast<std::uint16_t>(size_of(field.type)), field.type};
  }
}

}  // namespace

PlyFields fields_into_mesh(Context& context, const InputFile& file, const PlyHeader& header,
                           bool exact, const Float32Watch& watch, Mesh& mesh) {
  PlyFields result;
  for (const PlyElement& element : header.elements) {
    std::vector<PlyField>& fields = result.elements.emplace_back();
    for (const PlyProperty& property : element.properties) {
      fields.push_back({.is_list = property.length_type.has_value(),
                        .type = property.type,
                        .length_type = property.length_type.value_or(property.type)});
    }
    if (element.rows == 0) continue;
    if (element.name == "vertex")
      store_vertices(context, file, element, header.ascii, exact, watch, mesh, result);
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
