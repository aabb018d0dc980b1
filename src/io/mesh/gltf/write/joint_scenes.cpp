#include "io/mesh/gltf/write/joint_scenes.h"

#include <map>
#include <numeric>
#include <set>

#include "model/graph.h"

namespace trilume::gltf_writing {
namespace {

/// The trees that hold joints of one skin, or of skins that share trees. They get one root.
struct Rig {
  std::set<std::int32_t> roots;
  /// The scenes that must have that root, and those that have one of the trees already.
  std::set<std::int32_t> scenes;
  std::set<std::int32_t> present;
};

struct Forest {
  explicit Forest(const Model& model)
      : parents(model.nodes.size(), -1), roots(model.nodes.size()), is_seen(model.nodes.size()) {
    for (const std::int32_t index : depth_first(model, root_nodes(model))) {
      const ModelNode& node = model.nodes[index];
      roots[index] = parents[index] < 0 ? index : roots[parents[index]];
      if (node.mesh >= 0 || node.light >= 0 || node.camera >= 0) is_seen[roots[index]] = true;
      for (const std::int32_t child : node.children) parents[child] = index;
    }
    for (std::int32_t scene = 0; scene < std::ssize(model.scenes); ++scene) {
      for (const std::int32_t root : model.scenes[scene].nodes) scenes[root].insert(scene);
    }
  }

  std::vector<std::int32_t> parents;
  std::vector<std::int32_t> roots;
  /// For each root, whether its tree has a mesh, a light or a camera, and the scenes that list it.
  std::vector<bool> is_seen;
  std::map<std::int32_t, std::set<std::int32_t>> scenes;
};

std::map<std::int32_t, Rig> find_rigs(const Model& model, Forest& forest) {
  // A union-find over the roots.
  std::vector<std::int32_t> leaders(model.nodes.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](std::int32_t node) {
    std::int32_t root = forest.roots[node];
    while (leaders[root] != root) root = leaders[root] = leaders[leaders[root]];
    return root;
  };
  for (const ModelSkin& skin : model.skins) {
    for (const std::int32_t joint : skin.joints) {
      const std::int32_t first = leader_of(skin.joints.front());
      leaders[leader_of(joint)] = first;
    }
  }
  std::map<std::int32_t, Rig> rigs;
  for (const ModelSkin& skin : model.skins) {
    for (const std::int32_t joint : skin.joints) {
      Rig& rig = rigs[leader_of(joint)];
      if (!rig.roots.insert(forest.roots[joint]).second) continue;
      const std::set<std::int32_t>& scenes = forest.scenes[forest.roots[joint]];
      rig.scenes.insert(scenes.begin(), scenes.end());
    }
  }
  std::set<std::pair<std::int32_t, std::int32_t>> users;
  for (std::size_t i = 0; i < model.nodes.size(); ++i) {
    if (const std::int32_t skin = model.nodes[i].skin; skin >= 0)
      users.emplace(leader_of(model.skins[skin].joints.front()), forest.roots[i]);
  }
  for (const auto& [leader, root] : users)
    rigs[leader].scenes.insert(forest.scenes[root].begin(), forest.scenes[root].end());
  return rigs;
}

/// Gives the skins copies of their joints in these trees. Returns each node's copy, or -1.
std::vector<std::int32_t> copy_joints(const Forest& forest, const std::set<std::int32_t>& trees,
                                      Model& model) {
  std::vector<std::int32_t> copies(model.nodes.size(), -1);
  for (ModelSkin& skin : model.skins) {
    for (std::int32_t& joint : skin.joints) {
      if (!trees.contains(forest.roots[joint])) continue;
      for (std::int32_t i = joint; i >= 0 && copies[i] < 0; i = forest.parents[i]) {
        copies[i] = static_cast<std::int32_t>(model.nodes.size());
        const ModelNode& node = model.nodes[i];
        model.nodes.push_back(
            {.name = node.name, .transform = node.transform, .matrix = node.matrix});
      }
      joint = copies[joint];
    }
    if (skin.skeleton >= 0 && copies[skin.skeleton] >= 0) skin.skeleton = copies[skin.skeleton];
  }
  for (std::size_t i = 0; i < copies.size(); ++i) {
    if (copies[i] >= 0 && forest.parents[i] >= 0)
      model.nodes[copies[forest.parents[i]]].children.push_back(copies[i]);
  }
  for (ModelAnimation& animation : model.animations) {
    for (AnimationChannel channel : std::vector(animation.channels)) {
      channel.node = copies[channel.node];
      if (channel.node >= 0 && channel.property != AnimatedProperty::morph_weights)
        animation.channels.push_back(std::move(channel));
    }
  }
  return copies;
}

}  // namespace

std::optional<Model> with_joints_in_scenes(const Model& model) {
  if (model.skins.empty() || model.scenes.empty()) return std::nullopt;
  Forest forest(model);
  std::map<std::int32_t, Rig> rigs = find_rigs(model, forest);
  std::set<std::int32_t> to_copy;
  bool is_lacking = false;
  for (auto& [leader, rig] : rigs) {
    for (const std::int32_t root : rig.roots) {
      const std::set<std::int32_t>& scenes = forest.scenes[root];
      if (forest.is_seen[root] && scenes != rig.scenes) {
        to_copy.insert(root);
      } else {
        rig.present.insert(scenes.begin(), scenes.end());
      }
    }
    is_lacking = is_lacking || rig.present != rig.scenes;
  }
  if (to_copy.empty() && !is_lacking) return std::nullopt;

  Model mended = model;
  const std::vector<std::int32_t> copies = copy_joints(forest, to_copy, mended);
  for (const auto& [leader, rig] : rigs) {
    for (const std::int32_t scene : rig.scenes) {
      if (!rig.present.contains(scene))
        mended.scenes[scene].nodes.push_back(copies[leader] < 0 ? leader : copies[leader]);
    }
  }
  return mended;
}

}  // namespace trilume::gltf_writing
