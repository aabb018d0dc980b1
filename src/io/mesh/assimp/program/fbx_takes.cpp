#include "io/mesh/assimp/program/fbx_takes.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace trilume {
namespace {

using Eigen::Quaterniond;
using Eigen::Vector3d;

constexpr double radians_per_degree = std::numbers::pi / 180;
constexpr double most_repeated_keys = 1 << 20;

/// Returns the Euler angles of a rotation whose middle angle is within a quarter turn.
Vector3d euler_degrees(const Quaterniond& rotation, EulerOrder order) {
  const auto [i, j, k] = order;
  const double sign = j == (i + 1) % 3 ? 1 : -1;
  const Eigen::Matrix3d m = rotation.toRotationMatrix();
  Vector3d angles;
  angles[k] = std::atan2(sign * m(j, i), m(i, i));
  angles[j] = std::atan2(-sign * m(k, i), std::hypot(m(i, i), m(j, i)));
  // Taking the first angle from what the last leaves keeps it right in a gimbal lock.
  const Eigen::Matrix3d rest = Eigen::AngleAxisd(-angles[k], Vector3d::Unit(k)) * m;
  angles[i] = std::atan2(-sign * rest(j, k), rest(j, j));
  return angles / radians_per_degree;
}

/// Raises each factor to a power, and keeps its sign.
Vector3d powers(const Vector3d& factors, double exponent) {
  if (exponent == 0) return Vector3d::Ones();
  return factors.unaryExpr(
      [&](double x) { return std::copysign(std::pow(std::fabs(x), exponent), x); });
}

/// One layer's step: `combine(layer, below, own, weight)` gives the value above it.
template <class Combine>
Vector3d through_layers(const FbxProperty& property, double time, const Combine& combine) {
  Vector3d value = property.at_rest;
  for (const FbxTrack& track : property.tracks) {
    const FbxLayer& layer = *track.layer;
    value = layer.mode == FbxLayer::Mode::replace
                ? track.at(time)
                : combine(layer, value, track.at(time),
                          std::clamp(layer.percent.at(time).x() / 100, 0.0, 1.0));
  }
  return value;
}

Vector3d combine_numbers(const FbxLayer& layer, const Vector3d& below, const Vector3d& own,
                         double weight) {
  return below * (layer.mode == FbxLayer::Mode::add ? 1 : 1 - weight) + own * weight;
}

/// Whether a model can hold the changes of a property.
bool is_followed(const FbxObject& target, std::string_view property) {
  if (target.kind != "Model") return property == "DeformPercent" || target.kind == "AnimationLayer";
  return property.starts_with("Lcl ") || property.ends_with("Rotation") ||
         property.ends_with("Pivot") || property.ends_with("Offset");
}

/// Whether a property shows in a picture, as one that a user has added does not.
bool is_seen(const FbxObject& target, std::string_view property) {
  return property == "Visibility" || target.kind == "Material" || target.kind == "Texture" ||
         target.kind == "NodeAttribute";
}

bool changes(const FbxRecords& records, const FbxObject& group) {
  return std::ranges::any_of(group.children("AnimationCurve"), [&](const FbxObject* curve) {
    const std::vector<double> values = records.array_in(*curve->record, "KeyValueFloat");
    return std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
  });
}

}  // namespace

Quaterniond euler_rotation(const Vector3d& degrees, EulerOrder order) {
  Quaterniond rotation = Quaterniond::Identity();
  for (const int axis : order) {
    if (degrees[axis] != 0)
      rotation =
          Eigen::AngleAxisd(degrees[axis] * radians_per_degree, Vector3d::Unit(axis)) * rotation;
  }
  return rotation;
}

Vector3d FbxTrack::at(double time) const {
  Vector3d value = constants;
  for (int axis = 0; axis < 3; ++axis) {
    if (curves[axis] != nullptr) value[axis] = curves[axis]->at(time);
  }
  return value;
}

Vector3d FbxProperty::at(double time) const { return through_layers(*this, time, combine_numbers); }

Vector3d FbxProperty::scale_at(double time) const {
  const auto combine = [](const FbxLayer& layer, const Vector3d& below, const Vector3d& own,
                          double weight) -> Vector3d {
    if (!layer.composes_scales) return combine_numbers(layer, below, own, weight);
    const Vector3d kept = layer.mode == FbxLayer::Mode::add ? below : powers(below, 1 - weight);
    return kept.cwiseProduct(powers(own, weight));
  };
  return through_layers(*this, time, combine);
}

Quaterniond FbxProperty::rotation_at(double time, EulerOrder order) const {
  const auto combine = [&](const FbxLayer& layer, const Vector3d& below, const Vector3d& own,
                           double weight) {
    if (!layer.composes_rotations) return combine_numbers(layer, below, own, weight);
    const Quaterniond from = euler_rotation(below, order);
    const Quaterniond turn = euler_rotation(own, order);
    return euler_degrees(from.slerp(weight, layer.mode == FbxLayer::Mode::add ? from * turn : turn),
                         order);
  };
  return euler_rotation(through_layers(*this, time, combine), order);
}

FbxProperty FbxTake::property(const FbxObject& object, std::string_view name,
                              double fallback) const {
  FbxProperty property;
  for (int axis = 0; axis < 3; ++axis)
    property.at_rest[axis] = objects_.property(object, name, axis).value_or(fallback);
  if (const auto found = tracks_.find({&object, name}); found != tracks_.end())
    property.tracks = found->second;
  return property;
}

std::string describe_skipped_take(std::string_view name, std::string_view cause) {
  return "the animation '" + std::string(name) + "' is skipped, because " + std::string(cause);
}

FbxTakes::FbxTakes(FbxObjects& objects, ImportedScene& scene)
    : objects_(objects), scene_(scene), rest_(objects, FbxClock(objects.records())) {
  for (const FbxObject& target : objects.all()) {
    for (const auto& [child, connection] : target.links) {
      if (child->kind == "AnimationCurveNode" && connection->values.size() > 3)
        targets_.emplace(child, std::pair(&target, objects.records().text(connection->values[3])));
    }
  }
  for (const FbxObject& stack : objects.all()) {
    if (stack.kind != "AnimationStack") continue;
    try {
      takes_.push_back(read_take(stack));
    } catch (const std::runtime_error& error) {
      scene.warnings.push_back(describe_skipped_take(stack.name, error.what()));
    }
  }
}

FbxTake FbxTakes::read_take(const FbxObject& stack) {
  FbxTake take = rest_;
  take.name_ = stack.name;
  const std::vector<const FbxObject*> layers = stack.children("AnimationLayer");
  const auto is_solo = [&](const FbxObject* layer) {
    return objects_.property(*layer, "Solo") > 0;
  };
  const bool has_solo = std::ranges::any_of(layers, is_solo);
  for (const FbxObject* layer : layers) {
    const bool is_heard = !has_solo || is_solo(layer) || layer == layers[0];
    if (is_heard && objects_.property(*layer, "Mute").value_or(0) == 0)
      read_layer(*layer, layer == layers[0], take);
  }
  read_range(stack, take);
  return take;
}

void FbxTakes::read_layer(const FbxObject& object, bool is_first, FbxTake& take) {
  const auto setting = [&](const char* name) {
    return objects_.property(object, name).value_or(0);
  };
  FbxLayer& layer = layers_.emplace_back();
  if (!is_first && setting("BlendMode") == 0) layer.mode = FbxLayer::Mode::add;
  if (!is_first && setting("BlendMode") == 2) layer.mode = FbxLayer::Mode::blend;
  layer.composes_rotations = setting("RotationAccumulationMode") == 0;
  layer.composes_scales = setting("ScaleAccumulationMode") == 0;
  layer.percent.constants.x() = objects_.property(object, "Weight").value_or(100);
  for (const auto& [group, connection] : object.links) {
    if (connection->values.size() > 3) continue;
    for (auto [at, end] = targets_.equal_range(group); at != end; ++at) {
      const auto [target, property] = at->second;
      if (is_followed(*target, property)) {
        FbxTrack& track =
            take.tracks_[at->second].emplace_back(read_track(*group, *target, property));
        track.layer = &layer;
        if (target == &object && property == "Weight") layer.percent = track;
      } else if (is_seen(*target, property) && changes(objects_.records(), *group)) {
        scene_.omissions.emplace_back("animations of visibility, materials, lights and cameras");
      }
    }
  }
}

/// A group calls its numbers "d|X", "d|Y" and "d|Z", or its one number "d|" and the property.
FbxTrack FbxTakes::read_track(const FbxObject& group, const FbxObject& target,
                              std::string_view property) {
  const std::string only = "d|" + std::string(property);
  const std::array<std::string_view, 3> names{"d|X", "d|Y", "d|Z"};
  FbxTrack track{.constants = rest_.property(target, property, property == "Lcl Scaling").at_rest};
  for (int axis = 0; axis < 3; ++axis)
    track.constants[axis] = objects_.property(group, names[axis]).value_or(track.constants[axis]);
  track.constants.x() = objects_.property(group, only).value_or(track.constants.x());
  for (const auto& [child, connection] : group.links) {
    if (child->kind != "AnimationCurve" || connection->values.size() < 4) continue;
    const std::string_view name = objects_.records().text(connection->values[3]);
    const FbxCurve& curve =
        curves_.try_emplace(child, objects_.records(), *child->record, rest_.clock_).first->second;
    if (!curve.empty())
      track.curves[name.ends_with("|Y") ? 1 : name.ends_with("|Z") ? 2 : 0] = &curve;
  }
  return track;
}

/// A take that states no range runs from its first key to its last.
void FbxTakes::read_range(const FbxObject& stack, FbxTake& take) const {
  std::vector<const FbxCurve*> curves;
  for (const auto& [target, tracks] : take.tracks_) {
    for (const FbxTrack& track : tracks)
      curves.insert(curves.end(), track.curves.begin(), track.curves.end());
  }
  std::erase(curves, nullptr);
  take.start_ = objects_.property(stack, "LocalStart").value_or(0);
  take.stop_ = objects_.property(stack, "LocalStop").value_or(0);
  if (!(take.start_ < take.stop_ && take.stop_ - take.start_ < 0x1p62)) {
    take.start_ = take.stop_ = curves.empty() ? 0 : curves[0]->first_time();
    for (const FbxCurve* curve : curves) {
      take.start_ = std::min(take.start_, curve->first_time());
      take.stop_ = std::max(take.stop_, curve->last_time());
    }
  }
  double repeated = 0;
  for (const FbxCurve* curve : curves)
    repeated += curve->count_repeated_keys(take.start_, take.stop_);
  if (repeated > most_repeated_keys)
    throw std::runtime_error("its curves repeat to more than 1,048,576 keys");
}

}  // namespace trilume
