#include "io/mesh/assimp/program/fbx_animation.h"

#include <algorithm>
#include <cfloat>
#include <stdexcept>

namespace trilume {
namespace {

/// The error allowed between keyframes: in a quaternion or a weight, as a share of a scale, or as a
/// share of the way that a translation goes.
constexpr double keyframe_tolerance = 2e-4;
/// Keys as close as this were baked, one for each frame, and nothing is meant to happen between
/// them. Their Euler angles may well jump by a whole turn.
constexpr double baked_seconds = 1.0 / 19;
constexpr double shortest_seconds = 1.0 / 240;
constexpr int most_added_keyframes = 1 << 18;

class ChannelSampler {
 public:
  ChannelSampler(const FbxTake& take, ImportedChannel& channel,
                 FunctionRef<Eigen::VectorXd(double)> value_at)
      : take_(take), channel_(channel), value_at_(value_at) {}

  void sample(const std::vector<double>& times) {
    std::vector<Sample> samples;
    samples.reserve(times.size());
    for (const double time : times) samples.push_back(sample_at(time));
    for (const Sample& sample : samples)
      extent_ = std::max(extent_, (sample.value - samples[0].value).norm());
    append(samples[0]);
    for (std::size_t i = 1; i < samples.size(); ++i) {
      if (times[i] - times[i - 1] > baked_seconds * take_.ticks_per_second())
        append_between(samples[i - 1], samples[i]);
      append(samples[i]);
    }
  }

 private:
  struct Sample {
    double time;
    Eigen::VectorXd value;
  };

  bool is_rotation() const { return channel_.property == AnimatedProperty::rotation; }

  Sample sample_at(double time) const {
    Sample sample{time, value_at_(time)};
    if (!(sample.value.array().abs() <= FLT_MAX).all())
      throw std::runtime_error("its curves go beyond the range of float32");
    return sample;
  }

  bool is_straight_at(const Sample& from, const Sample& to, double share) const {
    const Eigen::VectorXd value = value_at_(std::lerp(from.time, to.time, share));
    if (is_rotation()) {
      const auto quaternion = [](const Eigen::VectorXd& v) { return Eigen::Quaterniond(v.data()); };
      return quaternion(from.value)
                 .slerp(share, quaternion(to.value))
                 .angularDistance(quaternion(value)) <= 2 * keyframe_tolerance;
    }
    const Eigen::ArrayXd error =
        (from.value + (to.value - from.value) * share - value).array().abs();
    if (channel_.property == AnimatedProperty::scale)
      return (error <= keyframe_tolerance * value.array().abs()).all();
    if (channel_.property == AnimatedProperty::translation)
      return error.maxCoeff() <= keyframe_tolerance * extent_ + FLT_EPSILON * value.norm();
    return error.maxCoeff() <= keyframe_tolerance;
  }

  /// The probes lie at shares that no number of whole turns can pass unseen.
  void append_between(const Sample& from, const Sample& to) {
    if (to.time - from.time <= shortest_seconds * take_.ticks_per_second() ||
        (is_straight_at(from, to, 0.2113) && is_straight_at(from, to, 0.5) &&
         is_straight_at(from, to, 0.7887)))
      return;
    if (++added_ > most_added_keyframes)
      throw std::runtime_error("following a curve takes more than 262,144 keyframes");
    const Sample middle = sample_at((from.time + to.time) / 2);
    append_between(from, middle);
    append(middle);
    append_between(middle, to);
  }

  /// A keyframe replaces the last if it has that one's time in float32, or if that only lay between
  /// two of its own value.
  void append(const Sample& sample) {
    std::vector<float>& values = channel_.values;
    const auto time = static_cast<float>((sample.time - take_.start()) / take_.ticks_per_second());
    Eigen::VectorXf value = sample.value.cast<float>();
    const auto earlier = [&](std::size_t back) {
      return Eigen::VectorXf::Map(&values[values.size() - back * value.size()], value.size());
    };
    const std::size_t count = channel_.times.size();
    if (count > 0 && is_rotation() && value.dot(earlier(1)) < 0) value = -value;
    if ((count > 0 && channel_.times.back() == time) ||
        (count > 1 && earlier(1) == value && earlier(2) == value)) {
      channel_.times.pop_back();
      values.resize(values.size() - value.size());
    }
    channel_.times.push_back(time);
    values.insert(values.end(), value.begin(), value.end());
  }

  const FbxTake& take_;
  ImportedChannel& channel_;
  FunctionRef<Eigen::VectorXd(double)> value_at_;
  int added_ = 0;
  double extent_ = 0;
};

}  // namespace

std::vector<double> key_times(const FbxTake& take, const FbxSources& sources) {
  std::vector<double> times;
  const auto add = [&](const FbxTrack& track) {
    for (const FbxCurve* curve : track.curves) {
      if (curve != nullptr) curve->add_times(take.start(), take.stop(), times);
    }
  };
  for (const FbxProperty* source : sources) {
    for (const FbxTrack& track : source->tracks) {
      times.insert(times.end(), {take.start(), take.stop()});
      add(track);
      add(track.layer->percent);
    }
  }
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

void FbxAnimation::add_channel(const FbxSources& sources, ImportedChannel channel,
                               FunctionRef<Eigen::VectorXd(double)> value_at) {
  const std::vector<double> times = key_times(take_, sources);
  if (times.empty() || !fault_.empty()) return;
  try {
    ChannelSampler(take_, channel, value_at).sample(times);
    channels_.push_back(std::move(channel));
  } catch (const std::runtime_error& error) {
    fault_ = error.what();
  }
}

void FbxAnimation::finish(ImportedScene& scene) {
  if (!fault_.empty()) {
    scene.warnings.push_back(describe_skipped_take(take_.name(), fault_));
  } else if (!channels_.empty()) {
    scene.animations.push_back({take_.name(), std::move(channels_)});
  }
}

}  // namespace trilume
