#include <numeric>
#include <span>

#include "io/mesh/assimp/program/fbx_objects.h"

namespace trilume {
namespace {

/// Reorders each of the rows of `order.size()` values.
template <class T>
void permute_rows(std::vector<T>& values, const std::vector<std::size_t>& order) {
  std::vector<T> before = std::exchange(values, {});
  for (std::size_t row = 0; !order.empty() && row < before.size(); row += order.size()) {
    for (const std::size_t k : order) values.push_back(std::move(before.at(row + k)));
  }
}

/// assimp drops the weights at rest, and from version 5.3 lists the targets in no fixed order.
void restore_morph_targets(const FbxObjects& objects, ImportedScene& scene) {
  std::vector<std::vector<std::size_t>> orders;
  for (ImportedMesh& mesh : scene.meshes) {
    std::vector<std::size_t>& order = orders.emplace_back(mesh.targets.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](std::size_t k) { return objects.tagged(mesh.targets[k].name); });
    permute_rows(mesh.targets, order);
    for (ImportedTarget& target : mesh.targets) {
      const FbxObject* channel = objects.tagged(target.name);
      const FbxRecord* weight =
          channel == nullptr ? nullptr : channel->record->find("DeformPercent");
      const bool is_stated = weight != nullptr && !weight->values.empty();
      mesh.morph_weights.push_back(
          is_stated ? static_cast<float>(objects.records().number(weight->values[0]) / 100) : 0);
      if (channel != nullptr) target.name = channel->name;
    }
  }
  for (ImportedAnimation& animation : scene.animations) {
    for (ImportedChannel& channel : animation.channels) {
      if (channel.property != AnimatedProperty::morph_weights) continue;
      const std::int32_t mesh = scene.nodes[channel.node].mesh;
      const std::vector<float>& at_rest = scene.meshes[mesh].morph_weights;
      permute_rows(channel.values, orders[mesh]);
      for (std::size_t i = 0; i < channel.values.size(); ++i) {
        if (std::isnan(channel.values[i])) channel.values[i] = at_rest[i % at_rest.size()];
      }
    }
  }
}

/// Maya's joints, by default, do not inherit the scale of their parents. assimp ignores this.
void compensate_scales(const FbxObjects& objects, ImportedScene& scene) {
  constexpr double without_parent_scale = 2;
  std::map<const FbxObject*, float> factors;
  for (const FbxObject& parent : objects.all()) {
    const auto scale = [&](int axis) {
      return objects.property(parent, "Lcl Scaling", axis).value_or(1);
    };
    for (const FbxObject* child : parent.children("Model")) {
      if (parent.kind != "Model" ||
          objects.property(*child, "InheritType", 0) != without_parent_scale)
        continue;
      const auto is_like_x = [&](int axis) { return std::fabs(scale(axis) / scale(0) - 1) < 1e-4; };
      if (!is_like_x(1) || !is_like_x(2)) {
        scene.warnings.push_back("the node '" + std::string(child->name) +
                                 "' takes on the uneven scale of its parent, which it should not");
      } else if (scale(0) != 1) {
        factors[child] = static_cast<float>(1 / scale(0));
      }
    }
  }
  // The name of one step of a node's transform goes on after its tag.
  const auto factor_of = [&](const ModelNode& node) {
    const auto found = factors.find(objects.tagged(node.name));
    return found != factors.end() && FbxObjects::is_tag(node.name) ? found->second : 1;
  };
  for (ModelNode& node : scene.nodes) {
    const double factor = factor_of(node);
    if (node.matrix) {
      Matrix4& matrix = *node.matrix;
      for (int i = 0; i < 9; ++i) matrix.rows[i / 3][i % 3] *= factor;
    } else {
      node.transform.scale = node.transform.scale * factor;
    }
  }
  for (ImportedAnimation& animation : scene.animations) {
    for (ImportedChannel& channel : animation.channels) {
      if (channel.property != AnimatedProperty::scale) continue;
      const float factor = factor_of(scene.nodes[channel.node]);
      for (float& value : channel.values) value *= factor;
    }
  }
}

}  // namespace

/// From version 5.4, assimp takes a mesh to have been bound where its node now is.
void restore_fbx_bind_matrices(const FbxObjects& objects, const aiScene& scene) {
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    const FbxObject* geometry = objects.tagged(mesh->mName.C_Str());
    if (geometry == nullptr) continue;
    std::map<const FbxObject*, std::vector<double>> matrices;
    for (const FbxObject* skin : geometry->children("Skin")) {
      for (const FbxObject* cluster : skin->children("Cluster")) {
        const FbxRecord* matrix = cluster->record->find("Transform");
        for (const FbxObject* joint : cluster->children("Model")) {
          if (matrix != nullptr) matrices[joint] = objects.records().numbers(*matrix);
        }
      }
    }
    for (aiBone* bone : std::span(mesh->mBones, mesh->mNumBones)) {
      const std::vector<double>& numbers = matrices[objects.tagged(bone->mName.C_Str())];
      for (unsigned i = 0; i < 16 && numbers.size() == 16; ++i)
        bone->mOffsetMatrix[i % 4][i / 4] = static_cast<ai_real>(numbers[i]);
    }
  }
}

void restore_fbx(const FbxObjects& objects, ImportedScene& scene) {
  restore_morph_targets(objects, scene);
  compensate_scales(objects, scene);
  const auto restore_names = [&](auto& things) {
    for (auto& thing : things) thing.name = objects.with_names(thing.name);
  };
  restore_names(scene.nodes);
  restore_names(scene.meshes);
  restore_names(scene.lights);
  restore_names(scene.cameras);
  for (const ModelNode& node : scene.nodes) {
    if (node.mesh >= 0 && scene.meshes[node.mesh].name.empty())
      scene.meshes[node.mesh].name = node.name;
  }
  for (std::string& warning : scene.warnings) warning = objects.with_names(warning);
}

}  // namespace trilume
