#include <algorithm>
#include <set>
#include <span>
#include <stdexcept>

#include "io/mesh/assimp/program/convert.h"

namespace trilume {
namespace {

NodeTransform decomposed(const aiMatrix4x4& matrix) {
  aiVector3D scale;
  aiQuaternion rotation;
  aiVector3D translation;
  matrix.Decompose(scale, rotation, translation);
  rotation.Normalize();
  return {cast<double>(vector_of(translation)),
          {rotation.x, rotation.y, rotation.z, rotation.w},
          cast<double>(vector_of(scale))};
}

class NodeConverter {
 public:
  NodeConverter(const aiScene& scene, ImportedScene& result) : scene_(scene), result_(result) {
    for (const aiAnimation* animation : std::span(scene.mAnimations, scene.mNumAnimations)) {
      for (const aiNodeAnim* channel : std::span(animation->mChannels, animation->mNumChannels))
        animated_.emplace(channel->mNodeName.C_Str());
    }
  }

  /// The root is assimp's own, and holds nothing but its conversion of axes and units.
  NodesByName convert() {
    const aiNode& root = *scene_.mRootNode;
    for (const aiNode* child : std::span(root.mChildren, root.mNumChildren))
      result_.roots.push_back(add_node(child));
    for (const Skinned& skinned : skinned_) add_skin(skinned);
    return std::move(names_);
  }

 private:
  struct Skinned {
    std::int32_t node;
    std::vector<const aiBone*> bones;
  };

  std::int32_t add_node(const aiNode* source) {
    if (std::ssize(result_.nodes) >= max_model_instances)
      throw std::runtime_error("the model has more than 4,194,304 nodes");
    const aiMatrix4x4& matrix = source->mTransformation;
    const auto index = static_cast<std::int32_t>(result_.nodes.size());
    names_.emplace(source->mName.C_Str(), index);
    ModelNode node{.name = source->mName.C_Str()};
    if (animated_.contains(node.name)) {
      node.transform = decomposed(matrix);
    } else if (matrix != aiMatrix4x4()) {
      node.matrix = matrix_of(matrix);
    }
    result_.nodes.push_back(std::move(node));
    add_mesh_of(*source, index);
    for (const aiNode* child : std::span(source->mChildren, source->mNumChildren)) {
      const std::int32_t added = add_node(child);
      result_.nodes[index].children.push_back(added);
    }
    return index;
  }

  void add_mesh_of(const aiNode& source, std::int32_t index) {
    std::vector<unsigned> pieces(source.mMeshes, source.mMeshes + source.mNumMeshes);
    std::erase_if(pieces, [&](unsigned piece) {
      return !scene_.mMeshes[piece]->HasFaces() || !scene_.mMeshes[piece]->HasPositions();
    });
    if (pieces.empty()) return;
    const auto [known, is_new] = first_users_.emplace(pieces, index);
    ModelNode& node = result_.nodes[index];
    if (!is_new) {
      node.mesh = result_.nodes[known->second].mesh;
      node.skin = result_.nodes[known->second].skin;
      return;
    }
    JoinedMesh joined = join_meshes(scene_, pieces);
    node.mesh = static_cast<std::int32_t>(result_.meshes.size());
    if (joined.mesh.influences > 0) {
      node.skin = static_cast<std::int32_t>(skinned_.size());
      skinned_.push_back({index, std::move(joined.bones)});
    }
    result_.meshes.push_back(std::move(joined.mesh));
  }

  /// Of several nodes with a bone's name, that nearest to the mesh in the file's order is taken.
  std::int32_t node_of(const aiBone& bone, std::int32_t mesh_node) const {
    const auto [first, last] = names_.equal_range(bone.mName.C_Str());
    const auto distance = [&](const auto& entry) {
      return std::pair(entry.second == mesh_node, std::abs(entry.second - mesh_node));
    };
    return first == last ? -1 : std::ranges::min_element(first, last, {}, distance)->second;
  }

  /// A joint that is no node of the scene holds its positions where the mesh's node puts them.
  void add_skin(const Skinned& skinned) {
    ModelSkin& skin = result_.skins.emplace_back();
    for (const aiBone* bone : skinned.bones) {
      const std::int32_t node = bone == nullptr ? -1 : node_of(*bone, skinned.node);
      if (node >= 0) {
        skin.joints.push_back(node);
        skin.inverse_bind_matrices.push_back(matrix_of(bone->mOffsetMatrix));
        continue;
      }
      if (bone != nullptr)
        result_.warnings.push_back("the joint '" + std::string(bone->mName.C_Str()) +
                                   "' is not in the scene, so it does not move its skin");
      // A skin may name a node only once, so each of these gets its own.
      skin.joints.push_back(static_cast<std::int32_t>(result_.nodes.size()));
      skin.inverse_bind_matrices.emplace_back();
      result_.nodes[skinned.node].children.push_back(skin.joints.back());
      result_.nodes.emplace_back();
    }
  }

  const aiScene& scene_;
  ImportedScene& result_;
  std::set<std::string> animated_;
  NodesByName names_;
  std::map<std::vector<unsigned>, std::int32_t> first_users_;
  std::vector<Skinned> skinned_;
};

}  // namespace

NodesByName add_nodes(const aiScene& scene, ImportedScene& result) {
  return NodeConverter(scene, result).convert();
}

}  // namespace trilume
