#include <algorithm>
#include <limits>
#include <span>
#include <stdexcept>

#include "io/mesh/assimp/program/convert.h"
#include "io/mesh/assimp/program/row_set.h"

namespace trilume {
namespace {

/// One of assimp's meshes, with what has to be looked up in it.
struct Piece {
  const aiMesh& mesh;
  std::int32_t material = -1;
  const aiColor4D* colors = nullptr;
  const aiColor4D* index_marker = nullptr;
  std::vector<const aiVector3D*> uv_sets;
  std::vector<const aiAnimMesh*> targets;
  /// The joints of each vertex, and their weights.
  std::vector<std::vector<std::pair<std::uint16_t, float>>> influences;
};

/// Some programs give every mesh white vertices, which would hide its material's colour.
bool is_all_white(const aiColor4D* colors, unsigned count) {
  return std::all_of(colors, colors + count, [](const aiColor4D& c) {
    return c.r == 1 && c.g == 1 && c.b == 1 && c.a == 1;
  });
}

Piece piece_of(const aiMesh& mesh) {
  Piece piece{mesh, static_cast<std::int32_t>(mesh.mMaterialIndex)};
  for (const aiColor4D* colors : mesh.mColors) {
    if (colors == nullptr) continue;
    if (colors->a == index_marker_alpha) {
      piece.index_marker = colors;
    } else if (piece.colors == nullptr && !is_all_white(colors, mesh.mNumVertices)) {
      piece.colors = colors;
    }
  }
  for (const aiVector3D* uvs : mesh.mTextureCoords) {
    if (uvs != nullptr) piece.uv_sets.push_back(uvs);
  }
  piece.targets.assign(mesh.mAnimMeshes, mesh.mAnimMeshes + mesh.mNumAnimMeshes);
  return piece;
}

void append(std::vector<float>& row, Vec3f v) { row.insert(row.end(), {v.x, v.y, v.z}); }

Vec3f finite_or_zero(const aiVector3D* vectors, unsigned i) {
  return vectors != nullptr && is_finite(vector_of(vectors[i])) ? vector_of(vectors[i]) : Vec3f{};
}

Vec4f tangent_of(const aiMesh& mesh, unsigned v) {
  const Vec3f tangent = normalized(finite_or_zero(mesh.mTangents, v));
  if (tangent == Vec3f{}) return {};
  const float side =
      dot(cross(finite_or_zero(mesh.mNormals, v), tangent), finite_or_zero(mesh.mBitangents, v));
  return {tangent.x, tangent.y, tangent.z, side < 0 ? -1.0f : 1.0f};
}

class MeshJoiner {
 public:
  MeshJoiner(std::vector<Piece> pieces, std::size_t vertices)
      : pieces_(std::move(pieces)), positions_(vertices), normals_(vertices), uvs_(vertices) {}

  JoinedMesh join() {
    survey();
    for (const Piece& piece : pieces_) {
      for (const aiFace& face : std::span(piece.mesh.mFaces, piece.mesh.mNumFaces))
        add_face(piece, face);
    }
    if (arrays().triangles.empty()) arrays().uv_sets.clear();
    // Alphas that are all 0 were never meant to be read.
    if (std::ranges::all_of(arrays().alphas, [](float alpha) { return alpha == 0; }))
      arrays().alphas.clear();
    return std::move(result_);
  }

 private:
  MeshArrays& arrays() { return result_.mesh.arrays; }

  void survey() {
    ImportedMesh& mesh = result_.mesh;
    mesh.name = pieces_[0].mesh.mName.C_Str();
    for (Piece& piece : pieces_) {
      has_colors_ = has_colors_ || piece.colors != nullptr;
      has_normals_ = has_normals_ || piece.mesh.HasNormals();
      has_tangents_ = has_tangents_ || piece.mesh.HasTangentsAndBitangents();
      has_index_marker_ = has_index_marker_ || piece.index_marker != nullptr;
      arrays().uv_sets.resize(std::max(arrays().uv_sets.size(), piece.uv_sets.size()));
      for (std::size_t i = mesh.targets.size(); i < piece.targets.size(); ++i)
        mesh.targets.push_back({.name = piece.targets[i]->mName.C_Str()});
      gather_influences(piece);
    }
    is_deformed_ = mesh.influences > 0 || !mesh.targets.empty() || has_index_marker_;
  }

  /// The pieces of one mesh have copies of the same bones.
  std::uint16_t joint_of(const aiBone* bone) {
    const auto [known, is_new] = joints_.try_emplace(
        bone == nullptr ? std::nullopt : std::optional<std::string>(bone->mName.C_Str()),
        result_.bones.size());
    if (is_new) result_.bones.push_back(bone);
    if (known->second > std::numeric_limits<std::uint16_t>::max())
      throw std::runtime_error("a skin has more than 65,536 joints");
    return static_cast<std::uint16_t>(known->second);
  }

  void gather_influences(Piece& piece) {
    if (piece.mesh.HasBones()) piece.influences.resize(piece.mesh.mNumVertices);
    for (const aiBone* bone : std::span(piece.mesh.mBones, piece.mesh.mNumBones)) {
      const std::uint16_t joint = joint_of(bone);
      for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
        if (!(weight.mWeight > 0)) continue;
        auto& list = piece.influences.at(weight.mVertexId);
        list.emplace_back(joint, weight.mWeight);
        result_.mesh.influences =
            std::max(result_.mesh.influences, static_cast<std::int32_t>(list.size()));
      }
    }
  }

  void add_face(const Piece& piece, const aiFace& face) {
    const std::span<const unsigned> vertices(face.mIndices, face.mNumIndices);
    corners_.clear();
    for (const unsigned v : vertices) {
      if (v >= piece.mesh.mNumVertices) throw std::runtime_error("an index is out of range");
      corners_.push_back(position_of(piece, v));
    }
    if (vertices.size() == 1) extend(arrays().point_materials, arrays().points.size(), piece);
    if (vertices.size() == 2) extend(arrays().segment_materials, arrays().segments.size(), piece);
    if (vertices.size() > 2) arrays().use_material(piece.material);
    arrays().add_face(corners_);
    if (vertices.size() < 3) return;

    if (has_normals_) {
      for (std::size_t k = 0; k < vertices.size(); ++k) {
        if (finite_or_zero(piece.mesh.mNormals, vertices[k]) == Vec3f{}) {
          corners_[k] = -1;
        } else if (!is_deformed_) {
          corners_[k] = normal_of(piece, vertices[k]);
        }
      }
      MeshArrays::append_fan(corners_, arrays().normal_triangles);
    }
    if (!arrays().uv_sets.empty()) {
      for (std::size_t k = 0; k < vertices.size(); ++k) corners_[k] = uv_of(piece, vertices[k]);
      MeshArrays::append_fan(corners_, arrays().uv_triangles);
    }
  }

  static void extend(std::vector<ElementRun>& runs, std::size_t first, const Piece& piece) {
    if (runs.empty() || runs.back().material != piece.material)
      runs.push_back({static_cast<Index>(first), piece.material});
  }

  /// Vertices share a position when they agree in all that belongs to one.
  std::int32_t position_of(const Piece& piece, unsigned v) {
    const aiColor4D color = piece.colors == nullptr ? aiColor4D(1) : piece.colors[v];
    row_.clear();
    append(row_, vector_of(piece.mesh.mVertices[v]));
    if (has_colors_) row_.insert(row_.end(), {color.r, color.g, color.b, color.a});
    if (is_deformed_) describe_deformation(piece, v);
    const std::int32_t count = positions_.size();
    const std::int32_t index = positions_.insert(row_);
    if (index < count) return index;

    arrays().positions.push_back(vector_of(piece.mesh.mVertices[v]));
    if (has_colors_) {
      arrays().colors.push_back({color.r, color.g, color.b});
      arrays().alphas.push_back(color.a);
    }
    if (is_deformed_) add_deformation(piece, v);
    return index;
  }

  std::pair<std::uint16_t, float> influence(const Piece& piece, unsigned v, std::size_t k) {
    if (piece.influences.empty() || piece.influences[v].empty())
      return k == 0 ? std::pair(joint_of(nullptr), 1.0f) : std::pair<std::uint16_t, float>();
    return k < piece.influences[v].size() ? piece.influences[v][k]
                                          : std::pair<std::uint16_t, float>();
  }

  /// Returns how a morph target changes a position and its normal.
  static std::pair<Vec3f, Vec3f> displacement(const Piece& piece, unsigned v, std::size_t k) {
    if (k >= piece.targets.size()) return {};
    const aiAnimMesh& target = *piece.targets[k];
    std::pair<Vec3f, Vec3f> change{};
    if (target.HasPositions())
      change.first = vector_of(target.mVertices[v] - piece.mesh.mVertices[v]);
    if (target.HasNormals())
      change.second = finite_or_zero(target.mNormals, v) - finite_or_zero(piece.mesh.mNormals, v);
    return change;
  }

  static std::int32_t file_index(const Piece& piece, unsigned v) {
    if (piece.index_marker == nullptr) return 0;
    const aiColor4D& marker = piece.index_marker[v];
    return static_cast<std::int32_t>(std::lround(marker.g) << index_marker_bits |
                                     std::lround(marker.r));
  }

  void describe_normal(const Piece& piece, unsigned v) {
    append(row_, finite_or_zero(piece.mesh.mNormals, v));
    if (!has_tangents_) return;
    const Vec4f tangent = tangent_of(piece.mesh, v);
    row_.insert(row_.end(), {tangent.x, tangent.y, tangent.z, tangent.w});
  }

  void add_normal(const Piece& piece, unsigned v) {
    arrays().normals.push_back(finite_or_zero(piece.mesh.mNormals, v));
    if (has_tangents_) arrays().tangents.push_back(tangent_of(piece.mesh, v));
  }

  void describe_deformation(const Piece& piece, unsigned v) {
    describe_normal(piece, v);
    for (std::int32_t k = 0; k < result_.mesh.influences; ++k) {
      const auto [joint, weight] = influence(piece, v, k);
      row_.insert(row_.end(), {static_cast<float>(joint), weight});
    }
    for (std::size_t k = 0; k < result_.mesh.targets.size(); ++k)
      append(row_, displacement(piece, v, k).first);
    const aiColor4D marker = piece.index_marker == nullptr ? aiColor4D() : piece.index_marker[v];
    row_.insert(row_.end(), {marker.r, marker.g});
  }

  void add_deformation(const Piece& piece, unsigned v) {
    ImportedMesh& mesh = result_.mesh;
    if (has_normals_) add_normal(piece, v);
    for (std::int32_t k = 0; k < mesh.influences; ++k) {
      const auto [joint, weight] = influence(piece, v, k);
      mesh.joints.push_back(joint);
      mesh.weights.push_back(weight);
    }
    for (std::size_t k = 0; k < mesh.targets.size(); ++k) {
      const auto [position, normal] = displacement(piece, v, k);
      mesh.targets[k].positions.push_back(position);
      if (has_normals_) mesh.targets[k].normals.push_back(normal);
    }
    if (has_index_marker_) mesh.file_indices.push_back(file_index(piece, v));
  }

  std::int32_t normal_of(const Piece& piece, unsigned v) {
    row_.clear();
    describe_normal(piece, v);
    const std::int32_t index = normals_.insert(row_);
    if (index == std::ssize(arrays().normals)) add_normal(piece, v);
    return index;
  }

  std::int32_t uv_of(const Piece& piece, unsigned v) {
    if (piece.uv_sets.empty()) return -1;
    std::vector<std::vector<Vec2f>>& sets = arrays().uv_sets;
    row_.clear();
    for (std::size_t set = 0; set < sets.size(); ++set) {
      const Vec3f uv = set < piece.uv_sets.size() ? finite_or_zero(piece.uv_sets[set], v) : Vec3f{};
      row_.insert(row_.end(), {uv.x, uv.y});
    }
    const std::int32_t index = uvs_.insert(row_);
    if (index < std::ssize(sets[0])) return index;
    for (std::size_t set = 0; set < sets.size(); ++set)
      sets[set].push_back({row_[2 * set], row_[2 * set + 1]});
    return index;
  }

  std::vector<Piece> pieces_;
  RowSet positions_;
  RowSet normals_;
  RowSet uvs_;
  JoinedMesh result_;
  std::map<std::optional<std::string>, std::size_t> joints_;
  bool has_colors_ = false;
  bool has_normals_ = false;
  bool has_tangents_ = false;
  bool has_index_marker_ = false;
  /// The normals of a deformed mesh belong to its positions.
  bool is_deformed_ = false;
  std::vector<float> row_;
  std::vector<std::int32_t> corners_;
};

}  // namespace

JoinedMesh join_meshes(const aiScene& scene, const std::vector<unsigned>& pieces) {
  std::vector<Piece> parts;
  std::size_t vertices = 0;
  for (const unsigned index : pieces) {
    parts.push_back(piece_of(*scene.mMeshes[index]));
    vertices += scene.mMeshes[index]->mNumVertices;
  }
  return MeshJoiner(std::move(parts), vertices).join();
}

}  // namespace trilume
