#pragma once

// Bodies to test, and their points on the host.

#include <functional>
#include <numbers>
#include <vector>

#include "trilume/core/matrix.h"
#include "trilume/softbody/simulation.h"

#include "support/device_test.h"

namespace trilume::softbody {

using std::numbers::pi;

constexpr Integrator methods[] = {Integrator::verlet, Integrator::euler, Integrator::rk4,
                                  Integrator::implicit};

/// The spacing and material of every specimen, unless a test says otherwise.
constexpr double cell = 0.01;
constexpr double young = 1e6;
constexpr double poisson = 0.3;
constexpr double density = 1000;
constexpr double shear_modulus = young / (2 * (1 + poisson));
/// In seconds: so long that inertia does not count.
constexpr double long_step = 30;

struct HostPoint {
  Vec3d rest, position, velocity, force;
  double volume;
  Symmetric3f strain, stress;
  double von_mises, plastic_strain, temperature;
  int piece;

  Vec3d moved() const { return position - rest; }
};

using Choice = std::function<bool(const HostPoint&)>;

/// Weighted by volume, over the chosen points.
double mean_of(const std::vector<HostPoint>& points,
               const std::function<double(const HostPoint&)>& value, const Choice& chosen = {});

/// Everything from `low` to `high` along x.
Box3d slab(double low, double high);

/// These keep what they check in the test's report, which `--gtest_output=json` writes.
void expect_ratio(const std::string& name, double ratio, double tolerance);
void expect_below(const std::string& name, double error, double tolerance);

class SoftBodyTest : public DeviceTest {
 protected:
  /// The slow cases take minutes on a small CPU, so there they need TRILUME_LONG_TESTS.
  bool runs_long_cases() const;

  std::shared_ptr<const Mesh> placed(Mesh mesh, const Matrix4& matrix = {});
  /// Between two corners, given in cells.
  std::shared_ptr<const Mesh> box_mesh(Vec3d low, Vec3d high, const Matrix4& matrix = {});
  static Body body_of(std::shared_ptr<const Mesh> mesh);
  Body block(Vec3d low, Vec3d high) { return body_of(box_mesh(low, high)); }
  Body ball(double cells_in_radius, Vec3d center = {});

  /// With no gravity.
  static World adrift(Body body, Integrator integrator = Integrator::verlet);
  /// It takes implicit steps of `long_step`.
  static World quasi_static(Body body);

  std::vector<HostPoint> points_of(Simulation& simulation, int body = 0);
  void displace(Simulation& simulation, const std::function<Vec3d(Vec3d rest)>& displacement);
  void set_velocities(Simulation& simulation, const std::function<Vec3d(Vec3d rest)>& velocity);
  void set_temperatures(Simulation& simulation,
                        const std::function<double(Vec3d rest)>& temperature);

 private:
  Buffer<Vec3f> field_of(Simulation& simulation, const std::function<Vec3d(Vec3d)>& value);
};

}  // namespace trilume::softbody
