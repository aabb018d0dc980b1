#include "io/mesh/gltf/read/gltf_primitives.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "trilume/mesh/mesh.h"

#include "core/text.h"

namespace trilume {
namespace {

constexpr int max_uv_sets = 32;

/// Returns the n of a name such as TEXCOORD_n, or -1.
int set_number(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return -1;
  int number = -1;
  const char* end = name.data() + name.size();
  return std::from_chars(name.data() + prefix.size(), end, number).ptr == end ? number : -1;
}

/// Finds the accessors of one primitive's vertices, which Draco may have decoded.
class VertexFinder {
 public:
  VertexFinder(GltfDocument& document, GltfBuffers& buffers, const DracoPrimitives& draco,
               const GltfValue& primitive)
      : document_(document),
        buffers_(buffers),
        draco_(draco),
        primitive_(primitive),
        attributes_(primitive["attributes"]),
        compression_(draco.compression_of(primitive)),
        vertices_{.positions = find_positions()} {}

  GltfVertices find() && {
    add_influences();
    for (const std::string& name : attributes_.keys()) add_attribute(name);
    for (const GltfValue& target : primitive_["targets"]) add_target(target);
    return std::move(vertices_);
  }

 private:
  bool is_compressed(std::string_view name) const {
    return static_cast<bool>(compression_["attributes"][name]);
  }

  GltfAccessor decoded(std::string_view name) const {
    const GltfValue id = compression_["attributes"][name];
    const std::map<Index, GltfAccessor>& arrays = draco_.arrays_of(compression_).attributes;
    const auto found = arrays.find(id.count());
    if (found == arrays.end())
      id.fail(fmt::format("is {}, and the Draco data has no such attribute", id.count()));
    GltfAccessor accessor = found->second;
    accessor.source = id;
    accessor.normalized = attributes_[name].item_if_in(document_["accessors"])["normalized"].flag(
        accessor.normalized);
    return accessor;
  }

  GltfAccessor find_positions() const {
    GltfAccessor positions =
        is_compressed("POSITION")
            ? decoded("POSITION")
            : find_leading_accessor(document_, buffers_, attributes_["POSITION"]);
    positions.require_components(3, 4);
    if (positions.bytes.file != nullptr || positions.sparse || positions.count == 0)
      return positions;
    for (const std::string& extension : primitive_["extensions"].keys()) {
      if (extension.starts_with("KHR_materials_")) continue;
      positions.source.fail(
          fmt::format("holds no positions; they may be compressed, by {}", excerpt(extension)));
    }
    if (!primitive_["targets"])
      document_.warn(positions.source, "has no buffer view, so its positions are all zero");
    return positions;
  }

  GltfAccessor find_attribute(std::string_view name) const {
    return is_compressed(name) ? decoded(name)
                               : find_accessor(document_, buffers_, attributes_[name]);
  }

  GltfAccessor checked(GltfAccessor accessor, int least_components) const {
    accessor.require_components(least_components, 4);
    if (accessor.count != vertices_.count()) {
      accessor.source.fail(fmt::format("has {}, but {} has {}", counted(accessor.count, "element"),
                                       primitive_.path(), counted(vertices_.count(), "position")));
    }
    return accessor;
  }

  /// Finds an attribute that the mesh can do without.
  std::optional<GltfAccessor> find_dispensable(const std::string& name,
                                               int least_components) const {
    GltfAccessor accessor = find_attribute(name);
    if (accessor.count == vertices_.count() && accessor.components() >= least_components)
      return accessor;
    document_.warn(attributes_[name], "does not fit the positions, and is left out");
    return {};
  }

  void add_influences() {
    for (int set = 0;; ++set) {
      const std::string joints = fmt::format("JOINTS_{}", set);
      const std::string weights = fmt::format("WEIGHTS_{}", set);
      if (!attributes_[joints] || !attributes_[weights]) return;
      vertices_.influences.push_back(
          {checked(find_attribute(joints), 1), checked(find_attribute(weights), 1)});
      vertices_.influences.back().weights.normalized = true;
    }
  }

  bool is_influence(std::string_view name) const {
    const int set = std::max(set_number(name, "JOINTS_"), set_number(name, "WEIGHTS_"));
    return set >= 0 && set < std::ssize(vertices_.influences);
  }

  /// Names are in capitals by custom, so _INTENSITY is what other formats call intensity.
  std::string own_name(const std::string& name) const {
    const bool is_capitals =
        std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
    return (is_capitals && !attributes_[lower_case(name)] ? lower_case(name) : name).substr(1);
  }

  void add_attribute(const std::string& name) {
    if (name == "POSITION" || is_influence(name) || attributes_[name].number() == -1) return;
    if (name == "NORMAL") {
      vertices_.normals = checked(find_attribute(name), 3);
    } else if (name == "COLOR_0") {
      GltfAccessor colors = checked(find_attribute(name), 3);
      colors.normalized = true;
      vertices_.colors = std::move(colors);
    } else if (name == "TANGENT") {
      // glTF says to ignore tangents that have no normals.
      if (attributes_["NORMAL"].number(-1) != -1) vertices_.tangents = find_dispensable(name, 3);
    } else if (const int set = set_number(name, "TEXCOORD_"); set == 0) {
      vertices_.uvs.emplace(set, checked(find_attribute(name), 2));
    } else if (set > 0 && set < max_uv_sets) {
      if (auto uvs = find_dispensable(name, 2)) vertices_.uvs.emplace(set, std::move(*uvs));
    } else if (name.starts_with('_') && name.size() > 1) {
      if (auto own = find_dispensable(name, 1))
        vertices_.custom.emplace(own_name(name), std::move(*own));
    } else {
      document_.omit("the attribute " + excerpt(name));
    }
  }

  void add_target(const GltfValue& source) {
    constexpr std::array<std::string_view, 3> names{"POSITION", "NORMAL", "TANGENT"};
    const std::array<bool, 3> has_base{true, vertices_.normals.has_value(),
                                       vertices_.tangents.has_value()};
    document_.make_room(source, 2, sizeof(GltfVertices::Target));
    GltfVertices::Target& target = vertices_.targets.emplace_back();
    for (const std::string& name : source.keys()) {
      const Index kind = std::ranges::find(names, name) - names.begin();
      if (kind == std::ssize(names)) {
        document_.omit("the morph targets of " + excerpt(name));
      } else if (has_base[kind] && source[name].number() != -1) {
        target[kind] = checked(find_accessor(document_, buffers_, source[name]), 3);
      }
    }
  }

  GltfDocument& document_;
  GltfBuffers& buffers_;
  const DracoPrimitives& draco_;
  GltfValue primitive_;
  GltfValue attributes_;
  GltfValue compression_;
  GltfVertices vertices_;
};

/// Returns a text that two primitives have in common if they can share their vertices.
std::string sharing_key(const GltfValue& primitive, const GltfValue& compression,
                        const TextureMapping& mapping) {
  // Adding 0 turns -0 into 0.
  return fmt::format("{}|{}|{}|{} {} {} {} {} {}", primitive["attributes"].to_json(),
                     primitive["targets"].to_json(), compression.to_json(), mapping.uv_set,
                     mapping.scale.x + 0, mapping.scale.y + 0, mapping.offset.x + 0,
                     mapping.offset.y + 0, mapping.rotation + 0);
}

GltfMode mode_of(const GltfValue& primitive) {
  const GltfValue mode = primitive["mode"];
  const Index number = mode.count(static_cast<Index>(GltfMode::triangles));
  if (number > static_cast<Index>(GltfMode::triangle_fan))
    mode.fail(fmt::format("is {}, and the modes run from 0 to 6", number));
  return static_cast<GltfMode>(number);
}

void find_corners(GltfDocument& document, GltfBuffers& buffers, const DracoArrays* decoded,
                  Index vertex_count, GltfPrimitive& primitive) {
  const GltfValue indices = primitive.source["indices"];
  if (decoded != nullptr) {
    // Draco holds triangles or points, whatever the mode was before.
    if (!decoded->indices) primitive.mode = GltfMode::points;
    if (primitive.mode != GltfMode::points) {
      primitive.mode = GltfMode::triangles;
      primitive.indices = decoded->indices;
    }
  } else if (indices.optional_index_into(document["accessors"]) >= 0) {
    GltfAccessor accessor = find_leading_accessor(document, buffers, indices);
    accessor.require_components(1, 1);
    if (accessor.bytes.file == nullptr && !accessor.sparse && accessor.count > 0)
      accessor.source.fail("has no buffer view, and so holds no indices");
    primitive.indices = std::move(accessor);
  }
  primitive.corners = primitive.indices ? primitive.indices->count : vertex_count;
  if (primitive.mode == GltfMode::triangles && primitive.corners % 3 != 0) {
    primitive.source.fail(fmt::format("has {} corners of triangles, which is not a multiple of 3",
                                      primitive.corners));
  }
}

}  // namespace

Index GltfPrimitive::elements() const {
  switch (mode) {
    case GltfMode::points:
      return corners;
    case GltfMode::lines:
      return corners / 2;
    case GltfMode::line_loop:
      return corners < 2 ? 0 : corners;
    case GltfMode::line_strip:
      return std::max<Index>(corners - 1, 0);
    case GltfMode::triangles:
      return corners / 3;
    default:
      return std::max<Index>(corners - 2, 0);
  }
}

GltfMeshLayout find_mesh_layout(GltfDocument& document, GltfBuffers& buffers,
                                const DracoPrimitives& draco,
                                const std::vector<Material>& materials, const GltfValue& mesh) {
  GltfMeshLayout layout;
  std::map<std::string, std::size_t> run_of_key;
  for (const GltfValue& source : mesh["primitives"]) {
    // glTF says to skip a primitive that has no positions.
    if (!source.at("attributes")["POSITION"]) continue;
    document.make_room(source, 2, sizeof(GltfPrimitive) + sizeof(GltfVertices));
    document.omit_extras(source, "primitives");
    const std::int32_t material = source["material"].optional_index_into(document["materials"]);
    const GltfValue compression = draco.compression_of(source);
    const auto [run, is_new] = run_of_key.try_emplace(
        sharing_key(source, compression,
                    material < 0 ? TextureMapping{} : materials[material].texture_mapping),
        layout.vertices.size());
    if (is_new) {
      const Index first = layout.vertex_count();
      layout.vertices.push_back(VertexFinder(document, buffers, draco, source).find());
      layout.vertices.back().first = first;
      if (layout.vertex_count() > max_mesh_elements)
        mesh.fail(fmt::format("has more positions than the limit of {}", max_mesh_elements));
    }
    layout.primitives.push_back(
        {.source = source, .mode = mode_of(source), .vertices = run->second, .material = material});
    find_corners(document, buffers, compression ? &draco.arrays_of(compression) : nullptr,
                 layout.vertices[run->second].count(), layout.primitives.back());
  }
  // A mesh that had positions and no elements would be taken for a point cloud.
  const auto is_empty = [](const GltfPrimitive& primitive) { return primitive.elements() == 0; };
  if (std::ranges::all_of(layout.primitives, is_empty)) return {};
  return layout;
}

}  // namespace trilume
