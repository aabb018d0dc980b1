#include <algorithm>
#include <set>
#include <span>
#include <stdexcept>

#include "io/mesh/assimp/program/convert.h"

namespace trilume {
namespace {

/// An FBX node's transform has up to 17 steps. assimp puts a chain of nodes above such a node,
/// whose names are its own, this tag and the step's.
struct PivotName {
  explicit PivotName(const aiString& name) : owner(name.C_Str()) {
    constexpr std::string_view tag = "_$AssimpFbx$_";
    const std::size_t at = owner.find(tag);
    if (at == std::string::npos) return;
    step = owner.substr(at + tag.size());
    owner.resize(at);
  }

  /// Such a step lies below its owner, and keeps a mesh's own offset from the children.
  bool undoes_geometry() const {
    return step.starts_with("Geometric") && step.ends_with("Inverse");
  }

  std::string owner;
  std::string step;
};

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
      for (aiNodeAnim* channel : std::span(animation->mChannels, animation->mNumChannels))
        animated_.emplace(channel->mNodeName.C_Str(), channel);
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
    aiMatrix4x4 geometric_transform;
  };

  bool is_animated(const aiNode& node) const { return animated_.contains(node.mName.C_Str()); }

  /// Steps that never move are folded into the next. If the owner itself is animated, assimp's keys
  /// already hold all the steps.
  bool folds_into_child(const aiNode& node) const {
    const PivotName name(node.mName);
    if (name.step.empty() || name.undoes_geometry() || is_animated(node) || node.mNumChildren != 1)
      return false;
    const aiNode& child = *node.mChildren[0];
    return PivotName(child.mName).step.empty() || !is_animated(child);
  }

  /// This step holds the inverse of the file's rotation, as it should, but its owner's keys hold
  /// the rotation itself.
  void invert_post_rotation(const aiNode& step) {
    const aiQuaternion inverse{aiMatrix3x3(step.mTransformation)};
    for (auto [at, end] = animated_.equal_range(PivotName(step.mName).owner); at != end; ++at) {
      for (aiQuatKey& key : std::span(at->second->mRotationKeys, at->second->mNumRotationKeys))
        key.mValue = key.mValue * inverse * inverse;
    }
  }

  std::int32_t add_node(const aiNode* source) {
    if (std::ssize(result_.nodes) >= max_model_instances)
      throw std::runtime_error("the model has more than 4,194,304 nodes");
    aiMatrix4x4 matrix = source->mTransformation;
    while (folds_into_child(*source)) {
      if (PivotName(source->mName).step == "PostRotation") invert_post_rotation(*source);
      source = source->mChildren[0];
      matrix *= source->mTransformation;
    }
    const auto index = static_cast<std::int32_t>(result_.nodes.size());
    names_.emplace(source->mName.C_Str(), index);
    const PivotName name(source->mName);
    ModelNode node{.name = name.step.empty() ? name.owner : name.owner + " " + name.step};
    if (is_animated(*source)) {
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
      skinned_.push_back({index, std::move(joined.bones), geometric_transform(source)});
    }
    result_.meshes.push_back(std::move(joined.mesh));
  }

  /// An FBX file leaves this offset of a mesh out of its bones' matrices.
  static aiMatrix4x4 geometric_transform(const aiNode& source) {
    aiMatrix4x4 matrix;
    for (const aiNode* node = source.mParent; node != nullptr; node = node->mParent) {
      const PivotName name(node->mName);
      if (!name.step.starts_with("Geometric") || name.undoes_geometry()) break;
      matrix = node->mTransformation * matrix;
    }
    return matrix;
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
        skin.inverse_bind_matrices.push_back(
            matrix_of(bone->mOffsetMatrix * skinned.geometric_transform));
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
  std::multimap<std::string, aiNodeAnim*> animated_;
  NodesByName names_;
  std::map<std::vector<unsigned>, std::int32_t> first_users_;
  std::vector<Skinned> skinned_;
};

}  // namespace

NodesByName add_nodes(const aiScene& scene, ImportedScene& result) {
  return NodeConverter(scene, result).convert();
}

}  // namespace trilume
