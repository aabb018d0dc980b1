#pragma once

// Turns what a take's curves do into the keyframes of a model, which are joined by straight lines.

#include "core/function_ref.h"
#include "io/mesh/assimp/program/fbx_takes.h"

namespace trilume {

using FbxSources = std::vector<const FbxProperty*>;

/// Returns in order a take's start, its stop and the times of the properties' keys; or nothing, if
/// the take does not move them.
std::vector<double> key_times(const FbxTake& take, const FbxSources& sources);

/// The animation that is made of one take.
class FbxAnimation {
 public:
  explicit FbxAnimation(const FbxTake& take) : take_(take) {}

  const FbxTake& take() const { return take_; }

  /// Adds the channel of a value that depends on `sources`, if the take moves those. It has a
  /// keyframe at each of their keys, and as many between as it takes to follow the value.
  void add_channel(const FbxSources& sources, ImportedChannel channel,
                   FunctionRef<Eigen::VectorXd(double)> value_at);

  /// Moves the animation into a scene, or warns there that it is skipped.
  void finish(ImportedScene& scene);

 private:
  const FbxTake& take_;
  std::vector<ImportedChannel> channels_;
  /// Why a channel could not be made.
  std::string fault_;
};

}  // namespace trilume
