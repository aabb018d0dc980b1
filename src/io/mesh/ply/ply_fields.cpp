#include "io/mesh/ply/ply_fields.h"

#include <algorithm>
#include <initializer_list>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/mesh/mesh_reading.h"

namespace trilume {
namespace {

using Use = PlyField::Use;
using Names = std::initializer_list<std::string_view>;
/// The fields of a vector's components.
using Components = std::vector<PlyField*>;

class ContentsPlanner {
 public:
  ContentsPlanner(Context& context, const InputFile& file, const PlyHeader& header, bool exact,
                  const Float32Watch& watch)
      : context_(context), file_(file), header_(header), exact_(exact), watch_(watch) {}

  PlyContents plan() {
    for (const PlyElement& declared : header_.elements) {
      std::vector<PlyField>& list = result_.fields.elements.emplace_back();
      for (const PlyProperty& property : declared.properties) {
        list.push_back({.is_list = property.length_type.has_value(),
                        .type = property.type,
                        .length_type = property.length_type.value_or(property.type)});
      }
    }
    if (!select(header_.is_pcd ? "points" : "vertex"))
      throw ParseError(file_.name(), 0, "the file has no vertices");
    plan_vertices();
    if (select("tristrips")) plan_strips();
    if (select("face")) plan_faces();
    if (select("edge")) plan_edges();
    for (element_ = 0; element_ < header_.elements.size(); ++element_) note_skipped();
    return std::move(result_);
  }

 private:
  /// Moves to an element, if the file has rows of it.
  bool select(std::string_view name) {
    element_ =
        std::ranges::find(header_.elements, name, &PlyElement::name) - header_.elements.begin();
    return element_ < header_.elements.size() && element().rows > 0;
  }
  const PlyElement& element() const { return header_.elements[element_]; }
  std::vector<PlyField>& fields() { return result_.fields.elements[element_]; }
  PlyPlace place_of(const PlyField& field) {
    return {element_, static_cast<std::size_t>(&field - fields().data())};
  }
  const PlyProperty& property_of(const PlyField& field) {
    return element().properties[place_of(field).property];
  }
  [[noreturn]] void fail(const std::string& cause) const {
    throw ParseError(file_.name(), element().line, cause);
  }

  /// Returns the field of the first of the names that the element has, or null.
  PlyField* find(Names names, bool is_list = false) {
    for (const std::string_view name : names) {
      for (PlyField& field : fields()) {
        const PlyProperty& property = property_of(field);
        if (field.is_list == is_list && property.kind == PlyProperty::Kind::ordinary &&
            lower_case(property.name) == name)
          return &field;
      }
    }
    return nullptr;
  }

  /// Returns the fields of the first of several sets of names that the element has in full.
  Components find_vector(std::initializer_list<Names> choices) {
    for (const Names names : choices) {
      Components found;
      for (const std::string_view name : names) found.push_back(find({name}));
      if (std::ranges::count(found, nullptr) == 0) return found;
    }
    return {};
  }

  Components find_normal() {
    return find_vector({{"nx", "ny", "nz"},
                        {"normal_x", "normal_y", "normal_z"},
                        {"normalx", "normaly", "normalz"},
                        {"n_x", "n_y", "n_z"},
                        {"norm_x", "norm_y", "norm_z"}});
  }

  Components find_color() {
    return find_vector({{"red", "green", "blue"},
                        {"diffuse_red", "diffuse_green", "diffuse_blue"},
                        {"r", "g", "b"},
                        {"color_r", "color_g", "color_b"}});
  }

  PlyField& find_indices() {
    PlyField* list = find({"vertex_indices", "vertex_index"}, true);
    if (list == nullptr)
      fail(fmt::format("the element {} needs the list vertex_indices or vertex_index",
                       element().name));
    return *list;
  }

  static bool is_float32(const PlyField* field) { return field->type == ScalarType::float32; }
  bool is_wide(const Components& vector) const {
    return header_.ascii || !std::ranges::all_of(vector, is_float32);
  }

  /// Returns whether the fields must be read as float64. If the watch can tell, it gets them.
  bool needs_float64(const Components& vector) {
    if (!watch_.is_on() || !result_.mesh.exact.are_decimal) return exact_ && is_wide(vector);
    for (PlyField* field : vector) field->watch = watch_.flag();
    return false;
  }

  /// Sends the fields, if there are any, to a new array.
  template <class Vector>
  void store(const Components& vector, Buffer<Vector>& array) {
    if (vector.empty()) return;
    array = Buffer<Vector>(context_, element().rows);
    for (int k = 0; k < std::ssize(vector); ++k) {
      vector[k]->use = Use::store;
      vector[k]->column = Column::of(array.data(), k);
    }
  }

  template <class Held, class Wide>
  void store(const Components& vector, Buffer<Held>& held, Buffer<Wide>& wide) {
    needs_float64(vector) ? store(vector, wide) : store(vector, held);
  }

  /// Returns the value of full brightness, or 0 when the colours' type does not tell.
  float store_color(const Components& color, Buffer<Vec3f>& colors) {
    store(color, colors);
    return !color.empty() && color[0]->type == ScalarType::uint8 ? 255 : 0;
  }

  Attribute store_attribute(PlyField& field) {
    const PlyProperty& property = property_of(field);
    Attribute attribute{
        property.name, field.type, {context_, element().rows * size_of(field.type)}};
    const bool is_wide_integer = property.kind != PlyProperty::Kind::ordinary;
    field.use = is_wide_integer && !header_.ascii ? Use::copy_bits : Use::store;
    field.column = {attribute.values.data(), static_cast<std::uint16_t>(size_of(field.type)),
                    field.type};
    return attribute;
  }

  bool is_spare_number(const PlyField& field) {
    return field.use == Use::skip && !field.is_list &&
           property_of(field).kind != PlyProperty::Kind::padding;
  }

  /// The first pass keeps the values of the rows that have `width` of them.
  PlyList store_list(PlyField& field, Use use, ScalarType type, std::uint32_t width) {
    PlyList list{place_of(field),
                 type,
                 {context_, element().rows + 1},
                 {context_, element().rows * width * size_of(type)}};
    field.use = use;
    field.column = {list.values.data(), static_cast<std::uint16_t>(size_of(type)), type};
    field.lengths = list.extents.data();
    field.width = width;
    return list;
  }

  std::optional<PlyList> store_corner_vectors(Names names, std::uint32_t components) {
    PlyField* field = find(names, true);
    if (field == nullptr) return std::nullopt;
    const ScalarType type = needs_float64({field}) ? ScalarType::float64 : ScalarType::float32;
    return store_list(*field, Use::values, type, 3 * components);
  }

  void plan_vertices() {
    require_within_limit(file_, element().rows, "positions");
    Mesh& mesh = result_.mesh;
    const Components position = find_vector({{"x", "y", "z"}});
    if (position.empty() && find({"packed_position"}) != nullptr)
      fail("these are compressed Gaussian splats, which cannot be read; export them uncompressed");
    if (position.empty() && header_.is_pcd)
      fail("the file needs the fields x, y and z, each of one float or small integer");
    if (position.empty()) fail("the element vertex needs the properties x, y and z");
    result_.fields.vertex_count = element().rows;
    result_.wide_coordinates = is_wide(position);
    mesh.exact.are_decimal = header_.ascii && std::ranges::all_of(position, is_float32);
    store(position, mesh.positions, mesh.exact.positions);
    for (PlyField* field : position) {
      field->use = Use::store_coordinate;
      result_.fields.coordinates.push_back(place_of(*field));
    }
    store(find_normal(), mesh.normals, mesh.exact.normals);
    // In PCD, u and v are a camera's pixels.
    if (!header_.is_pcd) {
      store(find_vector(
                {{"s", "t"}, {"u", "v"}, {"texture_u", "texture_v"}, {"texture_s", "texture_t"}}),
            mesh.uvs, mesh.exact.uvs);
    }
    result_.color_scale = store_color(find_color(), mesh.colors);
    if (mesh.colors.empty()) plan_packed_color();
    for (PlyField& field : fields()) {
      if (!is_spare_number(field)) continue;
      mesh.attributes.push_back(store_attribute(field));
      result_.fields.attributes.push_back(place_of(field));
    }
  }

  void plan_packed_color() {
    PlyField* field = find({"rgba", "rgb"});
    if (field == nullptr || size_of(field->type) != sizeof(std::uint32_t)) return;
    result_.has_packed_alpha = field == find({"rgba"});
    result_.packed_colors = {context_, element().rows};
    field->use = header_.ascii ? Use::store_packed : Use::copy_bits;
    field->column = {reinterpret_cast<std::byte*>(result_.packed_colors.data()),
                     sizeof(std::uint32_t), ScalarType::float64};
  }

  void plan_strips() {
    require_within_limit(file_, element().rows, "strips");
    result_.strips = store_list(find_indices(), Use::strips, ScalarType::int32, 0);
  }

  void plan_faces() {
    require_within_limit(file_, element().rows, "faces");
    PlyField& corners = find_indices();
    corners.use = Use::corners;
    // The triangles of strips would lack what the faces have.
    if (fields().size() == 1 || result_.strips) return;
    PlyFaceData& faces = result_.faces;
    Mesh& mesh = result_.mesh;
    faces.corner_counts = {context_, element().rows};
    corners.lengths = faces.corner_counts.data();
    faces.corner_uvs = store_corner_vectors({"texcoord", "texcoords"}, 2);
    faces.corner_normals = store_corner_vectors({"normals"}, 3);
    faces.color_scale = store_color(find_color(), faces.colors);
    if (PlyField* alpha = find({"alpha", "diffuse_alpha"});
        alpha != nullptr && !faces.colors.empty())
      faces.alpha = store_attribute(*alpha);
    // As attributes, normals would not turn with the mesh, so those that are not used are skipped.
    const Components normal = find_normal();
    faces.has_normals = !normal.empty() && mesh.normals.empty() && mesh.exact.normals.empty() &&
                        !faces.corner_normals;
    if (faces.has_normals) store(normal, mesh.normals, mesh.exact.normals);
    for (PlyField& field : fields()) {
      if (is_spare_number(field) && std::ranges::count(normal, &field) == 0)
        faces.attributes.push_back(store_attribute(field));
    }
  }

  void plan_edges() {
    const Components ends = find_vector({{"vertex1", "vertex2"},
                                         {"vertex_1", "vertex_2"},
                                         {"vertex0", "vertex1"},
                                         {"v1", "v2"},
                                         {"source", "target"}});
    if (ends.empty()) return;
    require_within_limit(file_, element().rows, "segments");
    store(ends, result_.mesh.segments);
    for (PlyField* end : ends) {
      end->use = Use::store_index;
      end->column.type = ScalarType::int32;
    }
  }

  void note_skipped() {
    if (element().rows == 0) return;
    const std::string& name = element().name;
    const auto is_skipped = [](const PlyField& field) { return field.use == Use::skip; };
    if (std::ranges::all_of(fields(), is_skipped)) {
      result_.skipped.push_back("the element " + excerpt(name));
      result_.skips_looks |= name == "edge" || name == "material" || name.starts_with("multi_tex");
      return;
    }
    for (const PlyField& field : fields()) {
      const PlyProperty& property = property_of(field);
      if (!is_skipped(field) || property.kind == PlyProperty::Kind::padding) continue;
      result_.skipped.push_back(fmt::format("{} of each {}", excerpt(property.name),
                                            name == "tristrips" ? "strip" : name));
      const std::string word = lower_case(property.name);
      result_.skips_looks |= word == "red" || word == "color" || word == "texcoord";
    }
  }

  Context& context_;
  const InputFile& file_;
  const PlyHeader& header_;
  bool exact_;
  const Float32Watch& watch_;
  PlyContents result_;
  std::size_t element_ = 0;
};

}  // namespace

void PlyFields::skip_all() {
  for (std::vector<PlyField>& element : elements) {
    for (PlyField& field : element) field.use = Use::skip;
  }
}

PlyContents prepare_contents(Context& context, const InputFile& file, const PlyHeader& header,
                             bool exact, const Float32Watch& watch) {
  return ContentsPlanner(context, file, header, exact, watch).plan();
}

PlyFields fields_into_coordinates(PlyFields fields, Buffer<Vec3d>& coordinates) {
  fields.skip_all();
  for (int axis = 0; axis < 3; ++axis) {
    PlyField& field = fields.at(fields.coordinates[axis]);
    field.use = Use::store_coordinate;
    field.column = Column::of(coordinates.data(), axis);
    field.watch = nullptr;
  }
  return fields;
}

}  // namespace trilume
