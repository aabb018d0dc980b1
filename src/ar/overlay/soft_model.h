#pragma once

// A soft body on the target. It is simulated in the target's coordinates, where the ground stands
// still, and the target's motion acts through the fictitious forces of an accelerating, rotating
// frame.

#include "trilume/ar/augmenter.h"
#include "trilume/softbody/simulation.h"

#include "core/math/mat3.h"

namespace trilume::ar {

class SoftModel {
 public:
  /// The mesh must be in the target's coordinates. Throws ArgumentError.
  SoftModel(Context& context, const std::shared_ptr<const Mesh>& mesh, const ModelOptions& options);

  softbody::Simulation& simulation() { return simulation_; }

  /// Simulates up to a frame in which the target was found.
  void advance(Context& context, const Sighting& sighting, double time);
  /// The body waits while the target is lost, and feels no jolt from wherever that turns up.
  void pause() { last_.reset(); }

 private:
  /// Two first-order low-pass filters in series. Differences of poses are too noisy to use as they
  /// are.
  struct LowPass {
    Vec3d halfway{};
    Vec3d value{};

    /// Returns by how much the value has changed, which is at most `limit`.
    Vec3d follow(Vec3d measured, double seconds, double limit);
  };
  struct PoseSample {
    double time;
    double focal;
    Mat3d rotation;
    /// The position of `center_`, in the camera's coordinates.
    Vec3d position;
  };

  void add_rotation_forces(Context& context, Vec3d omega, Vec3d omega_change, double seconds);

  Vec3d center_;
  softbody::Simulation simulation_;
  /// These three are in the camera's coordinates.
  std::optional<Vec3d> gravity_;
  LowPass velocity_;
  LowPass omega_;
  std::optional<PoseSample> last_;
  /// Whether the two velocities have been measured since the target was found.
  bool is_moving_ = false;
};

}  // namespace trilume::ar
