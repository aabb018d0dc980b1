#pragma once

// A take is FBX's word for an animation. It has layers, whose curves move properties of objects.

#include <array>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include <Eigen/Geometry>

#include "io/mesh/assimp/imported_scene.h"
#include "io/mesh/assimp/program/fbx_curve.h"
#include "io/mesh/assimp/program/fbx_objects.h"

namespace trilume {

/// The axes of Euler angles, in the order in which they turn.
using EulerOrder = std::array<int, 3>;
constexpr EulerOrder euler_xyz{0, 1, 2};

Eigen::Quaterniond euler_rotation(const Eigen::Vector3d& degrees, EulerOrder order);

struct FbxLayer;

/// What one layer says of one property, of up to three numbers.
struct FbxTrack {
  const FbxLayer* layer = nullptr;
  /// A number that has no curve keeps its constant.
  std::array<const FbxCurve*, 3> curves{};
  Eigen::Vector3d constants = Eigen::Vector3d::Zero();

  Eigen::Vector3d at(double time) const;
};

/// The first layer of a take replaces the values at rest, whatever it says of itself.
struct FbxLayer {
  enum class Mode : std::uint8_t { add, replace, blend };

  Mode mode = Mode::replace;
  /// Whether it turns and multiplies, in place of adding to each angle and each factor.
  bool composes_rotations = true;
  bool composes_scales = true;
  FbxTrack percent;
};

/// One property of one object, as a take moves it.
struct FbxProperty {
  Eigen::Vector3d at_rest = Eigen::Vector3d::Zero();
  std::vector<FbxTrack> tracks;

  Eigen::Vector3d at(double time) const;
  Eigen::Vector3d scale_at(double time) const;
  Eigen::Quaterniond rotation_at(double time, EulerOrder order) const;
};

class FbxTake {
 public:
  /// Makes the take in which nothing moves.
  FbxTake(const FbxObjects& objects, const FbxClock& clock) : objects_(objects), clock_(clock) {}

  const std::string& name() const { return name_; }
  double start() const { return start_; }
  double stop() const { return stop_; }
  double ticks_per_second() const { return clock_.ticks_per_second; }

  /// A number that the file does not state is `fallback`.
  FbxProperty property(const FbxObject& object, std::string_view name, double fallback = 0) const;

 private:
  friend class FbxTakes;

  const FbxObjects& objects_;
  FbxClock clock_;
  std::string name_;
  double start_ = 0;
  double stop_ = 0;
  std::map<std::pair<const FbxObject*, std::string_view>, std::vector<FbxTrack>> tracks_;
};

std::string describe_skipped_take(std::string_view name, std::string_view cause);

/// Reads and owns a file's takes. A damaged one is skipped with a warning, so that the model opens.
class FbxTakes {
 public:
  FbxTakes(FbxObjects& objects, ImportedScene& scene);

  const FbxTake& rest() const { return rest_; }
  const std::vector<FbxTake>& all() const { return takes_; }

 private:
  FbxTake read_take(const FbxObject& stack);
  void read_layer(const FbxObject& object, bool is_first, FbxTake& take);
  FbxTrack read_track(const FbxObject& group, const FbxObject& target, std::string_view property);
  void read_range(const FbxObject& stack, FbxTake& take) const;

  const FbxObjects& objects_;
  ImportedScene& scene_;
  FbxTake rest_;
  /// For each group of curves, the objects and properties that it moves.
  std::multimap<const FbxObject*, std::pair<const FbxObject*, std::string_view>> targets_;
  std::map<const FbxObject*, FbxCurve> curves_;
  std::deque<FbxLayer> layers_;
  std::vector<FbxTake> takes_;
};

}  // namespace trilume
