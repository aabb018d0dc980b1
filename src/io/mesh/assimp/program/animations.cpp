#include <algorithm>
#include <set>
#include <span>

#include "io/mesh/assimp/program/convert.h"

namespace trilume {
namespace {

void append_value(std::vector<float>& values, const aiVector3D& v) {
  values.insert(values.end(), {v.x, v.y, v.z});
}

void append_value(std::vector<float>& values, aiQuaternion q) {
  q.Normalize();
  values.insert(values.end(), {q.x, q.y, q.z, q.w});
}

/// Appends a time, and returns false if it has replaced the last one instead. Keys before the start
/// and keys out of order come to the same time, where the last of them holds.
bool append_time(std::vector<float>& times, double seconds) {
  const float time = std::max(static_cast<float>(seconds), times.empty() ? 0 : times.back());
  if (!times.empty() && time == times.back()) return false;
  times.push_back(time);
  return true;
}

template <class Key>
ImportedChannel channel_of(AnimatedProperty property, std::span<Key> keys, double rate) {
  ImportedChannel channel{.property = property};
  for (const Key& key : keys) {
    if (!append_time(channel.times, key.mTime / rate))
      channel.values.resize(channel.values.size() - sizeof(key.mValue) / sizeof(ai_real));
    append_value(channel.values, key.mValue);
  }
  return channel;
}

/// Interpolates the keys of one morph target.
double weight_at(const std::map<double, double>& keys, double time) {
  const auto after = keys.lower_bound(time);
  if (after == keys.begin()) return after->second;
  const auto before = std::prev(after);
  if (after == keys.end()) return before->second;
  return std::lerp(before->second, after->second,
                   (time - before->first) / (after->first - before->first));
}

/// assimp's keys have only the targets that are keyed at their times, where a model's have all.
ImportedChannel morph_channel(const aiMeshMorphAnim& given, const ImportedMesh& mesh, double rate) {
  const std::span keys(given.mKeys, given.mNumKeys);
  std::vector<std::map<double, double>> curves(mesh.targets.size());
  for (const aiMeshMorphKey& key : keys) {
    for (unsigned i = 0; i < key.mNumValuesAndWeights; ++i) {
      if (key.mValues[i] < curves.size()) curves[key.mValues[i]][key.mTime] = key.mWeights[i];
    }
  }
  // If no node moves and the file states no start, assimp counts from its first guess at one.
  const double start = !keys.empty() && keys[0].mTime < -1e9 ? keys[0].mTime : 0;
  ImportedChannel channel{.property = AnimatedProperty::morph_weights};
  for (const aiMeshMorphKey& key : keys) {
    if (!append_time(channel.times, (key.mTime - start) / rate))
      channel.values.resize(channel.values.size() - curves.size());
    for (const std::map<double, double>& curve : curves)
      channel.values.push_back(curve.empty() ? NAN
                                             : static_cast<float>(weight_at(curve, key.mTime)));
  }
  return channel;
}

ImportedAnimation convert_animation(const aiAnimation& given, const NodesByName& nodes,
                                    const ImportedScene& scene) {
  ImportedAnimation animation{.name = given.mName.C_Str()};
  const double rate = given.mTicksPerSecond > 0 ? given.mTicksPerSecond : 1;
  std::set<std::pair<std::int32_t, AnimatedProperty>> taken;
  const auto add = [&](std::int32_t node, ImportedChannel channel) {
    channel.node = node;
    if (!channel.values.empty() && taken.emplace(node, channel.property).second)
      animation.channels.push_back(std::move(channel));
  };
  for (const aiNodeAnim* keys : std::span(given.mChannels, given.mNumChannels)) {
    for (auto [at, end] = nodes.equal_range(keys->mNodeName.C_Str()); at != end; ++at) {
      using enum AnimatedProperty;
      add(at->second,
          channel_of(translation, std::span(keys->mPositionKeys, keys->mNumPositionKeys), rate));
      add(at->second,
          channel_of(rotation, std::span(keys->mRotationKeys, keys->mNumRotationKeys), rate));
      add(at->second,
          channel_of(scale, std::span(keys->mScalingKeys, keys->mNumScalingKeys), rate));
    }
  }
  for (const aiMeshMorphAnim* keys :
       std::span(given.mMorphMeshChannels, given.mNumMorphMeshChannels)) {
    // The name is the node's, a star and the number of a geometry.
    const std::string name = keys->mName.C_Str();
    for (auto [at, end] = nodes.equal_range(name.substr(0, name.rfind('*'))); at != end; ++at) {
      const std::int32_t mesh = scene.nodes[at->second].mesh;
      if (mesh >= 0) add(at->second, morph_channel(*keys, scene.meshes[mesh], rate));
    }
  }
  return animation;
}

}  // namespace

void add_animations(const aiScene& scene, const NodesByName& nodes, ImportedScene& result) {
  for (const aiAnimation* given : std::span(scene.mAnimations, scene.mNumAnimations)) {
    ImportedAnimation animation = convert_animation(*given, nodes, result);
    if (!animation.channels.empty()) result.animations.push_back(std::move(animation));
  }
}

}  // namespace trilume
