#include "io/mesh/gltf/write/animation_writer.h"

#include <algorithm>
#include <tuple>

#include "core/span.h"
#include "io/mesh/gltf/write/decomposition.h"

namespace trilume::gltf_writing {
namespace {

constexpr std::array property_paths{"translation", "rotation", "scale", "weights"};
constexpr std::array interpolation_names{"LINEAR", "STEP", "CUBICSPLINE"};

/// Equal times make a jump. The earlier keyframe moves back by one step of float32 if it can, so
/// that the later one still holds at that time.
void make_strictly_increasing(Span<float> times) {
  for (Index i = times.size() - 2; i >= 0; --i)
    times[i] = std::min(times[i], std::nextafter(times[i + 1], 0.0f));
  for (Index i = 1; i < times.size(); ++i) {
    if (times[i] <= times[i - 1]) times[i] = times[i - 1] + std::numeric_limits<float>::min();
  }
}

class AnimationWriter {
 public:
  AnimationWriter(Document& document, const std::vector<MorphedNodes>& morphed)
      : document_(document), morphed_(morphed) {}

  void write(const ModelAnimation& animation) {
    // glTF has one channel for a property, and the last one is that which counts.
    std::map<std::pair<std::int32_t, AnimatedProperty>, const AnimationChannel*> last;
    float start = 0;
    for (const AnimationChannel& channel : animation.channels) {
      last[{channel.node, channel.property}] = &channel;
      start = std::min(start, channel.times->front());
    }
    if (start < 0)
      document_.change("glTF has no time before 0, so animations that start earlier are delayed")
          .raise();
    Json item = document_.named(animation.name);
    for (const AnimationChannel& channel : animation.channels) {
      if (last[{channel.node, channel.property}] == &channel) add_channel(item, channel, start);
    }
    if (!item.contains("channels")) return document_.loss("animations that move nothing").raise();
    document_.add("animations", std::move(item));
  }

 private:
  void add_channel(Json& animation, const AnimationChannel& channel, float start) {
    const std::vector<Index> nodes = channel.property == AnimatedProperty::morph_weights
                                         ? morphed_[channel.node].nodes
                                         : std::vector<Index>{channel.node};
    if (nodes.empty()) return;
    const bool is_lone_spline =
        channel.interpolation == KeyframeInterpolation::cubic_spline && channel.times->size() == 1;
    const auto interpolation =
        is_lone_spline ? KeyframeInterpolation::linear : channel.interpolation;
    const std::size_t sampler = animation["samplers"].size();
    animation["samplers"].push_back(
        {{"input", add_times(*channel.times, start)},
         {"output", add_values(channel, is_lone_spline)},
         {"interpolation", interpolation_names[static_cast<int>(interpolation)]}});
    const char* path = property_paths[static_cast<int>(channel.property)];
    for (const Index node : nodes) {
      animation["channels"].push_back(
          {{"sampler", sampler}, {"target", {{"node", node}, {"path", path}}}});
    }
  }

  Index add_times(const std::vector<float>& given, float start) {
    const auto [known, is_new] = times_.try_emplace({&given, start});
    if (!is_new) return known->second;
    const Span<float> times = document_.keep<Buffer<float>>(document_.context(), std::ssize(given));
    std::ranges::transform(given, times.begin(), [&](float time) { return time - start; });
    make_strictly_increasing(times);
    known->second = document_.add_accessor({}, {times.size(), 4, times.data()});
    document_.set_bounds(known->second, Json::array({times[0]}),
                         Json::array({times[times.size() - 1]}));
    return known->second;
  }

  /// A spline needs two keyframes, so one that has fewer is written without its tangents.
  Index add_values(const AnimationChannel& channel, bool is_lone_spline) {
    const bool is_rotation = channel.property == AnimatedProperty::rotation;
    const bool is_morph = channel.property == AnimatedProperty::morph_weights;
    const Index width = is_morph ? morphed_[channel.node].targets : is_rotation ? 4 : 3;
    const Index sets = channel.interpolation == KeyframeInterpolation::cubic_spline ? 3 : 1;
    const auto [known, is_new] = values_.try_emplace(
        {channel.values.get(), channel.times->size(), channel.property, sets, width});
    if (!is_new) return known->second;

    // A channel may have more or fewer weights than its mesh has morph targets.
    const Index given_rows = sets * std::ssize(*channel.times);
    const Index given_width = std::ssize(*channel.values) / given_rows;
    const Index rows = is_lone_spline ? 1 : given_rows;
    const Span<float> values = document_.keep<Buffer<float>>(document_.context(), rows * width);
    std::ranges::fill(values, 0.0f);
    for (Index row = 0; row < rows; ++row) {
      const Index from = is_lone_spline ? 1 : row;
      float* const v = &values[row * width];
      std::copy_n(channel.values->data() + from * given_width, std::min(width, given_width), v);
      if (!is_rotation || from % sets != sets / 2) continue;
      const Vec4f q = narrowed(unit_quaternion({v[0], v[1], v[2], v[3]}));
      std::memcpy(v, &q, sizeof(q));
    }
    const int components = is_morph ? 1 : static_cast<int>(width);
    return known->second = document_.add_accessor(
               {components}, {values.size() / components, 4 * components, values.data()});
  }

  Document& document_;
  const std::vector<MorphedNodes>& morphed_;
  /// The accessors of arrays that channels may share.
  std::map<std::pair<const void*, float>, Index> times_;
  std::map<std::tuple<const void*, std::size_t, AnimatedProperty, Index, Index>, Index> values_;
};

}  // namespace

void add_animations(Document& document, const Model& model,
                    const std::vector<MorphedNodes>& morphed) {
  AnimationWriter writer(document, morphed);
  for (const ModelAnimation& animation : model.animations) writer.write(animation);
}

}  // namespace trilume::gltf_writing
