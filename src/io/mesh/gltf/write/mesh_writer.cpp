#include "io/mesh/gltf/write/mesh_writer.h"

#include <algorithm>

#include "trilume/mesh/measure.h"

#include "io/mesh/gltf/write/vertex_attributes.h"
#include "mesh/exact.h"
#include "mesh/origin.h"

namespace trilume::gltf_writing {
namespace {

std::string name_at(const std::vector<std::string>& names, std::int32_t index) {
  return index < 0 ? "" : names[index];
}

class MeshWriter {
 public:
  MeshWriter(Document& document, const ModelMesh& source, MaterialWriter& materials)
      : document_(document), source_(source), mesh_(*source.mesh), materials_(materials) {
    if (source.deformation) {
      written_.morph_targets = std::ssize(source.deformation->targets);
      written_.has_joints = source.deformation->influences > 0;
    }
    for (const VariantMaterial& variant : source.variants)
      variants_[variant.part].try_emplace(variant.variant, variant.material);
  }

  WrittenMesh write() {
    std::vector<Primitive> primitives = list_primitives(
        source_, [&](std::int32_t material) { return materials_.is_textured(material); });
    if (primitives.empty()) return {};
    note_losses();
    for (Primitive& primitive : primitives) drop_hidden_colors(primitive);
    Context& context = document_.context();
    const auto& vertices = document_.keep<Vertices>(context, source_, primitives);
    const auto& shares = document_.keep<VertexSets>(share_vertices(context, vertices, primitives));
    if (shares.drops_positions) document_.loss("unused positions").raise();
    const Span<const Vec3f> positions = choose_positions();

    std::vector<Json> attributes(shares.sets.size());
    Json piece;
    for (std::size_t i = 0; i < primitives.size(); ++i) {
      const Primitive& primitive = primitives[i];
      const VertexSet& set = shares.sets[shares.of_primitive[i]];
      Json& shared = attributes[shares.of_primitive[i]];
      if (shared.is_null())
        shared =
            add_vertex_attributes(document_, {source_, positions, vertices, set}, primitive.has);
      piece.push_back(shared);
      add_indices(piece.back(), primitive, vertices, set);
      add_materials(piece.back(), primitive);
      if (i + 1 == primitives.size() || primitives[i + 1].piece != primitive.piece)
        add_piece(std::exchange(piece, {}), piece_start(primitives, i));
    }
    return std::move(written_);
  }

 private:
  static const Primitive& piece_start(const std::vector<Primitive>& primitives, std::size_t i) {
    return *std::ranges::lower_bound(primitives, primitives[i].piece, {}, &Primitive::piece);
  }

  void note_losses() {
    if (written_.has_joints && std::ranges::any_of(Span<const float>(source_.deformation->weights),
                                                   [](float weight) { return weight < 0; })) {
      document_.loss("negative joint weights").raise();
    }
    if (written_.has_joints && !source_.deformation->dual_quaternion_shares.empty())
      document_.loss("skinning by dual quaternions").raise();
    if (!mesh_.face_attributes.empty()) document_.loss("face attributes").raise();
    if (!mesh_.face_colors.empty() && !mesh_.colors.empty())
      document_.loss("face colours under vertex colours").raise();
  }

  void drop_hidden_colors(Primitive& primitive) {
    if (!primitive.has.colors ||
        !materials_.hides_colors(primitive.material, surface_of(primitive)))
      return;
    primitive.has.colors = primitive.has_alpha = false;
    document_.loss("colours under textures").raise();
  }

  /// Joints place a skinned mesh, so its nodes cannot give it an origin. A survey is given one.
  Span<const Vec3f> choose_positions() {
    Context& context = document_.context();
    written_.origin = written_.has_joints ? Vec3d{} : mesh_.origin;
    if (written_.origin == mesh_.origin && !has_exact_positions(mesh_)) return mesh_.positions;
    const Box3d box = box_of_positions(context, mesh_);
    if (!is_survey(box) && written_.origin == mesh_.origin) return mesh_.positions;
    if (!written_.has_joints && mesh_.origin == Vec3d{} && lies_aside(box))
      written_.origin = cast<double>(cast<float>(box.center()));

    const Buffer<Vec3d> coordinates = file_coordinates(context, mesh_);
    auto& positions = document_.keep<Buffer<Vec3f>>(context, coordinates.size());
    subtract_origin(context, coordinates, written_.origin, positions);
    const auto is_kept = [&](Vec3d exact, Vec3f held) {
      return max_component(absolute(exact - written_.origin - cast<double>(held))) < 5e-4;
    };
    if (!std::ranges::equal(Span<const Vec3d>(coordinates), Span<const Vec3f>(positions), is_kept))
      document_.loss("coordinates' digits beyond float32").raise();
    return positions;
  }

  static bool lies_aside(const Box3d& box) { return length(box.center()) > length(box.size()); }

  void add_indices(Json& item, const Primitive& primitive, const Vertices& vertices,
                   const VertexSet& set) {
    if (primitive.mode != PrimitiveMode::triangles) item["mode"] = static_cast<int>(primitive.mode);
    const Index count = primitive.corners();
    const std::int32_t* indices =
        set.listed.empty() ? vertices.indices(primitive) : set.indices.data();
    const auto index_at = [indices, first = set.first](Index i) {
      return static_cast<std::uint32_t>(indices[i] - first);
    };
    if (indices == nullptr) return;
    if (primitive.mode == PrimitiveMode::points && count == set.count) {
      Index in_order = 0;
      while (in_order < count && index_at(in_order) == in_order) ++in_order;
      if (in_order == count) return;
    }
    // The largest value of each type restarts a strip, so it cannot be an index.
    AccessorFormat format{1, BufferTarget::indices, ScalarType::uint32};
    if (set.count <= UINT16_MAX) {
      format.type = ScalarType::uint16;
      item["indices"] = document_.add_accessor(
          format, count, [index_at](Index i) { return static_cast<std::uint16_t>(index_at(i)); });
    } else {
      item["indices"] = set.first == 0 ? document_.add_accessor(format, {count, 4, indices})
                                       : document_.add_accessor(format, count, index_at);
    }
  }

  Surface surface_of(const Primitive& primitive) const {
    return {.uv_sets = primitive.has.uvs ? 1 + static_cast<int>(mesh_.extra_uvs.size()) : 0,
            .has_colors = primitive.has.colors,
            .has_alpha = primitive.has_alpha,
            .is_lit = primitive.mode == PrimitiveMode::triangles || primitive.has.normals};
  }

  void add_materials(Json& item, const Primitive& primitive) {
    Surface surface = surface_of(primitive);
    surface.has_tangents = item["attributes"].contains("TANGENT");
    if (const Index own = materials_.use(primitive.material, surface); own >= 0)
      item["material"] = own;
    const auto variants = variants_.find(primitive.part);
    if (variants == variants_.end()) return;
    std::map<Index, Json> variants_of_material;
    for (const auto& [variant, material] : variants->second)
      variants_of_material[materials_.use(material, surface)].push_back(variant);
    for (const auto& [material, listed] : variants_of_material) {
      if (material < 0) continue;
      document_.extension(item, "KHR_materials_variants")["mappings"].push_back(
          {{"material", material}, {"variants", listed}});
    }
  }

  void add_piece(Json primitives, const Primitive& first) {
    MeshPiece piece{.object = name_at(mesh_.objects, first.object),
                    .group = name_at(mesh_.groups, first.group)};
    Json item = document_.named(!source_.name.empty()  ? source_.name
                                : !piece.group.empty() ? piece.group
                                                       : piece.object,
                                source_.extras);
    item["primitives"] = std::move(primitives);
    if (written_.morph_targets > 0) add_morph_settings(item);
    piece.mesh = document_.add("meshes", std::move(item));
    written_.pieces.push_back(std::move(piece));
  }

  void add_morph_settings(Json& item) {
    if (!source_.morph_weights.empty())
      item["weights"] = morph_weights(source_.morph_weights, written_.morph_targets);
    const std::vector<MorphTarget>& targets = source_.deformation->targets;
    if (std::ranges::all_of(targets, &std::string::empty, &MorphTarget::name)) return;
    Json& extras = item["extras"];
    if (!extras.is_null() && !extras.is_object())
      return document_.loss("names of morph targets").raise();
    Json& names = extras["targetNames"] = Json::array();
    for (const MorphTarget& target : targets) names.push_back(document_.text(target.name));
  }

  Document& document_;
  const ModelMesh& source_;
  const Mesh& mesh_;
  MaterialWriter& materials_;
  /// For each part, the material of each variant.
  std::map<std::int32_t, std::map<std::int32_t, std::int32_t>> variants_;
  WrittenMesh written_;
};

}  // namespace

WrittenMesh add_model_mesh(Document& document, const ModelMesh& source, MaterialWriter& materials) {
  return MeshWriter(document, source, materials).write();
}

Json morph_weights(std::vector<float> weights, Index targets) {
  weights.resize(targets);
  Json list;
  for (const float weight : weights) list.push_back(shortest(weight));
  return list;
}

}  // namespace trilume::gltf_writing
