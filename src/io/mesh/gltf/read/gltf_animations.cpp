#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "core/math/quaternion.h"
#include "io/mesh/gltf/read/gltf_accessor.h"
#include "io/mesh/gltf/read/gltf_sections.h"

namespace trilume {
namespace {

/// Splits a matrix that has no shear. As in viewers, a mirror goes into the scale along x.
NodeTransform decompose_node_matrix(const Matrix4& matrix) {
  const Mat3d linear = linear_part(matrix);
  const double sign = determinant(linear) < 0 ? -1 : 1;
  const auto axis = [&](int k) { return normalized(linear.column(k)); };
  const auto scale = [&](int k) { return double{clamp_to_float(length(linear.column(k)))}; };
  return {translation_part(matrix),
          quaternion_of(Mat3d::from_columns(axis(0) * sign, axis(1), axis(2))),
          {sign * scale(0), scale(1), scale(2)}};
}

std::optional<AnimatedProperty> property_named(std::string_view name) {
  if (name == "translation") return AnimatedProperty::translation;
  if (name == "rotation") return AnimatedProperty::rotation;
  if (name == "scale") return AnimatedProperty::scale;
  if (name == "weights") return AnimatedProperty::morph_weights;
  return {};
}

std::optional<KeyframeInterpolation> interpolation_named(std::string_view name) {
  if (name == "LINEAR") return KeyframeInterpolation::linear;
  if (name == "STEP") return KeyframeInterpolation::step;
  if (name == "CUBICSPLINE") return KeyframeInterpolation::cubic_spline;
  return {};
}

struct AnimationTarget {
  std::int32_t node = -1;
  std::optional<AnimatedProperty> property;
};

/// KHR_animation_pointer can name a node's properties too, as in "/nodes/3/rotation".
AnimationTarget target_of_pointer(std::string_view pointer, const GltfValue& nodes) {
  constexpr std::string_view start = "/nodes/";
  if (!pointer.starts_with(start)) return {};
  std::int32_t node = -1;
  const char* end = pointer.data() + pointer.size();
  const std::string_view rest(std::from_chars(pointer.data() + start.size(), end, node).ptr, end);
  if (!nodes.item(node) || !rest.starts_with('/')) return {};
  return {node, property_named(rest.substr(1))};
}

class GltfAnimationReader {
 public:
  GltfAnimationReader(GltfDocument& document, GltfBuffers& buffers, Model& model)
      : document_(document), buffers_(buffers), model_(model) {}

  ModelAnimation read(const GltfValue& source) {
    document_.make_room(source, 2, sizeof(ModelAnimation));
    document_.omit_extras(source, "animations");
    ModelAnimation animation{.name = source["name"].label()};
    const GltfValue samplers = source["samplers"];
    for (const GltfValue& channel : source["channels"])
      add_channel(channel, samplers.item(channel["sampler"].index_into(samplers)), animation);
    return animation;
  }

 private:
  struct Numbers {
    std::shared_ptr<const std::vector<float>> values;
    bool are_finite = false;
    bool are_sorted = false;
  };

  const Numbers& numbers_of(const GltfValue& reference) {
    Numbers& numbers = numbers_of_accessor_[reference.index_into(document_["accessors"])];
    if (numbers.values) return numbers;
    const GltfAccessor accessor = find_leading_accessor(document_, buffers_, reference);
    document_.make_room(reference, accessor.count, accessor.components() * sizeof(float));
    std::vector<float> values(accessor.count * accessor.components());
    accessor.read(values.data(), accessor.components());
    numbers.are_finite = std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
    numbers.are_sorted = std::ranges::is_sorted(values);
    numbers.values = std::make_shared<std::vector<float>>(std::move(values));
    return numbers;
  }

  AnimationTarget target_of(const GltfValue& target) const {
    const GltfValue nodes = document_["nodes"];
    if (const GltfValue pointer = target.extension("KHR_animation_pointer")["pointer"])
      return target_of_pointer(pointer.text(), nodes);
    return {target["node"].optional_index_into(nodes), property_named(target["path"].text())};
  }

  std::size_t width_of(const ModelNode& node, AnimatedProperty property) const {
    if (property != AnimatedProperty::morph_weights)
      return property == AnimatedProperty::rotation ? 4 : 3;
    return node.mesh < 0 ? 0 : count_morph_targets(model_.meshes[node.mesh]);
  }

  /// A channel whose keyframes are faulty is left out, so that the geometry can still be read.
  void add_channel(const GltfValue& source, const GltfValue& sampler, ModelAnimation& animation) {
    const AnimationTarget target = target_of(source.at("target"));
    if (!target.property)
      return document_.omit("the animation of anything but nodes' transforms and morph weights");
    if (target.node < 0) return;
    ModelNode& node = model_.nodes[target.node];
    const std::size_t width = width_of(node, *target.property);
    if (width == 0) return;
    const auto interpolation = interpolation_named(sampler["interpolation"].text("LINEAR"));
    const Numbers& times = numbers_of(sampler["input"]);
    const Numbers& values = numbers_of(sampler["output"]);
    const std::size_t sets = interpolation == KeyframeInterpolation::cubic_spline ? 3 : 1;
    const auto skip = [&](const char* fault) {
      document_.warn(sampler, fmt::format("has {}, so its channel is left out", fault));
    };
    if (!interpolation) return skip("an unknown interpolation");
    if (times.values->empty()) return skip("no keyframes");
    if (!times.are_finite || !values.are_finite) return skip("a number that is not finite");
    if (!times.are_sorted) return skip("times that are out of order");
    if (values.values->size() != times.values->size() * sets * width)
      return skip("the wrong number of values for its times");
    if (node.matrix && target.property != AnimatedProperty::morph_weights) {
      node.transform = decompose_node_matrix(*node.matrix);
      node.matrix.reset();
    }
    animation.channels.push_back(
        {target.node, *target.property, *interpolation, times.values, values.values});
  }

  GltfDocument& document_;
  GltfBuffers& buffers_;
  Model& model_;
  std::map<std::int32_t, Numbers> numbers_of_accessor_;
};

}  // namespace

void read_gltf_animations(GltfDocument& document, GltfBuffers& buffers, Model& model) {
  GltfAnimationReader reader(document, buffers, model);
  for (const GltfValue& source : document["animations"])
    model.animations.push_back(reader.read(source));
}

}  // namespace trilume
