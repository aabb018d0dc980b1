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

ImportedAnimation convert_animation(const aiAnimation& given, const NodesByName& nodes) {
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
  return animation;
}

}  // namespace

void add_collada_animations(const aiScene& scene, const NodesByName& nodes, ImportedScene& result) {
  for (const aiAnimation* given : std::span(scene.mAnimations, scene.mNumAnimations)) {
    ImportedAnimation animation = convert_animation(*given, nodes);
    if (!animation.channels.empty()) result.animations.push_back(std::move(animation));
  }
}

}  // namespace trilume
