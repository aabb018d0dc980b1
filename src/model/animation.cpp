// Samples keyframes, as appendix C of the glTF 2.0 specification defines them.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "trilume/model/pose.h"

#include "core/require.h"
#include "model/graph.h"

namespace trilume {
namespace {

using KeyValue = std::vector<double>;

KeyValue blend(const KeyValue& a, double of_a, const KeyValue& b, double of_b) {
  KeyValue sum(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) sum[i] = a[i] * of_a + b[i] * of_b;
  return sum;
}

double inner(const KeyValue& a, const KeyValue& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

KeyValue unit_quaternion(const KeyValue& q) {
  const double size = std::sqrt(inner(q, q));
  return size > 0 ? blend(q, 1 / size, q, 0) : KeyValue{0, 0, 0, 1};
}

/// Spherical linear interpolation, by the shorter way round. The result is not of unit length.
KeyValue slerp(const KeyValue& a, const KeyValue& b, double t) {
  const double cosine = inner(a, b);
  const double sign = cosine < 0 ? -1 : 1;
  const double angle = std::acos(std::min(std::fabs(cosine), 1.0));
  if (angle < 1e-6) return blend(a, 1 - t, b, sign * t);
  return blend(a, std::sin(angle * (1 - t)), b, sign * std::sin(angle * t));
}

float to_finite_float(double value) { return static_cast<float>(std::clamp(value, -1e38, 1e38)); }

KeyValue sample_channel(const AnimationChannel& channel, double seconds) {
  const std::vector<float>& times = *channel.times;
  const bool is_cubic = channel.interpolation == KeyframeInterpolation::cubic_spline;
  const Index width = std::ssize(*channel.values) / std::ssize(times) / (is_cubic ? 3 : 1);
  // A spline's `side` is -1 for the incoming tangent, and 1 for the outgoing one.
  const auto key = [&](Index index, Index side = 0) {
    const auto first = channel.values->begin() + width * (is_cubic ? 3 * index + 1 + side : index);
    return KeyValue(first, first + width);
  };
  // Times are float32, so a step at 0.1 has been taken at the time 0.1.
  const float rounded = to_finite_float(seconds);
  const Index next = std::ranges::upper_bound(times, rounded) - times.begin();
  if (next == 0) return key(0);
  if (next == std::ssize(times) || channel.interpolation == KeyframeInterpolation::step ||
      rounded == times[next - 1])
    return key(next - 1);

  const double span = double{times[next]} - times[next - 1];
  const double t = (seconds - times[next - 1]) / span;
  if (is_cubic) {
    const double s = 1 - t;
    return blend(blend(key(next - 1), (1 + 2 * t) * s * s, key(next), (1 + 2 * s) * t * t), 1,
                 blend(key(next - 1, 1), t * s * s, key(next, -1), -s * t * t), span);
  }
  if (channel.property == AnimatedProperty::rotation)
    return slerp(unit_quaternion(key(next - 1)), unit_quaternion(key(next)), t);
  return blend(key(next - 1), 1 - t, key(next), t);
}

}  // namespace

double duration(const ModelAnimation& animation) {
  float last = 0;
  for (const AnimationChannel& channel : animation.channels) {
    if (channel.times && !channel.times->empty()) last = std::max(last, channel.times->back());
  }
  return last;
}

void pose(Model& model, double seconds, std::int32_t animation) {
  require(std::isfinite(seconds), "pose: the time is not finite");
  require_animation(model, animation, "pose");
  for (const AnimationChannel& channel : model.animations[animation].channels) {
    ModelNode& node = model.nodes[channel.node];
    const KeyValue value = sample_channel(channel, seconds);
    if (channel.property == AnimatedProperty::morph_weights) {
      node.morph_weights.resize(value.size());
      std::ranges::transform(value, node.morph_weights.begin(), to_finite_float);
      continue;
    }
    require(!node.matrix, "pose: node {} is animated, and so cannot have a matrix", channel.node);
    if (channel.property == AnimatedProperty::rotation) {
      const KeyValue q = unit_quaternion(value);
      node.transform.rotation = {q[0], q[1], q[2], q[3]};
    } else if (channel.property == AnimatedProperty::scale) {
      node.transform.scale = {value[0], value[1], value[2]};
    } else {
      node.transform.translation = {value[0], value[1], value[2]};
    }
  }
}

}  // namespace trilume
