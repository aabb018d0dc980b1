// Elastic bodies against the theory of bars and beams. docs/soft-bodies.md has the figures.

#include <numbers>
#include <random>

#include <fmt/format.h>

#include "softbody/specimens.h"

namespace trilume::softbody {
namespace {

/// Square, eight times as long as it is thick, and along x from 0, with two layers before that.
struct Beam {
  double points_across;

  double thickness() const { return points_across * cell; }
  double length() const { return 8 * thickness(); }
  /// From the clamp to the last layer of points.
  double arm() const { return length() - cell / 2; }
  double area() const { return thickness() * thickness(); }
  double bending_stiffness() const { return young * area() * area() / 12; }
  /// By Timoshenko, for each newton at a distance from the clamp.
  double compliance(double reach) const {
    return std::pow(reach, 3) / (3 * bending_stiffness()) + reach / (0.85 * shear_modulus * area());
  }
};

class SoftElastic : public SoftBodyTest {
 protected:
  Body beam_body(const Beam& beam, const Matrix4& matrix = {}) {
    const double n = beam.points_across;
    return body_of(box_mesh({-2, -n / 2, -n / 2}, {8 * n, n / 2, n / 2}, matrix));
  }

  Body cantilever(const Beam& beam, double newtons) {
    Body body = beam_body(beam);
    body.pins = {{.box = slab(-1, 0)}};
    body.forces = {{.box = slab(beam.length() - cell, 1e3), .force = {0, 0, -newtons}}};
    return body;
  }

  double tip_drop(Simulation& simulation, const Beam& beam) {
    return mean_of(
        points_of(simulation), [](const HostPoint& p) { return -p.moved().z; },
        [&](const HostPoint& p) { return p.rest.x > beam.length() - cell; });
  }

  /// Over that of theory, for a beam that lies askew in the lattice.
  double askew_deflection(const Beam& beam, Vec3d degrees) {
    const Matrix4 turn = Matrix4::rotation(degrees);
    const Vec3d axis = transform_vector(turn, {1, 0, 0});
    const Vec3d down = transform_vector(turn, {0, 0, -1});
    const double newtons = 1e-3 * beam.length() / beam.compliance(beam.length());
    const auto along = [&](const HostPoint& p) { return dot(p.rest, axis); };
    const auto is_tip = [&](const HostPoint& p) { return along(p) > beam.length() - cell; };

    // Boxes follow the axes, so each point gets its own.
    Body body = beam_body(beam, turn);
    Simulation bare(context(), adrift(body));
    const std::vector<HostPoint> points = points_of(bare);
    double tip_volume = 0;
    for (const HostPoint& p : points) tip_volume += is_tip(p) ? p.volume : 0;
    for (const HostPoint& p : points) {
      const Vec3d margin = Vec3d{1, 1, 1} * (cell / 100);
      const Box3d box{p.rest - margin, p.rest + margin};
      if (along(p) < 0) body.pins.push_back({.box = box});
      if (is_tip(p))
        body.forces.push_back({.box = box, .force = down * (newtons * p.volume / tip_volume)});
    }
    Simulation simulation(context(), quasi_static(body));
    simulation.advance_to(context(), long_step);
    const double drop = mean_of(
        points_of(simulation), [&](const HostPoint& p) { return dot(p.moved(), down); }, is_tip);
    return drop / (newtons * beam.compliance(mean_of(points, along, is_tip)));
  }
};
TRILUME_ON_EACH_DEVICE(SoftElastic);

/// The tolerances, for 4, 6, 8 and 12 points across.
constexpr std::pair<double, double> beam_cases[] = {{4, 0.08}, {6, 0.03}, {8, 0.02}, {12, 0.015}};

TEST_P(SoftElastic, AnAffineFieldHasItsExactStrainAndStressAtEveryPoint) {
  Matrix4 h;
  h.rows[0] = {0.11, -0.2, 0.05, 0};
  h.rows[1] = {0.3, -0.07, 0.12, 0};
  h.rows[2] = {-0.15, 0.02, 0.2, 0};
  Body body = ball(5.3);
  body.material.law = Law::stvk;
  Simulation simulation(context(), adrift(body));
  displace(simulation, [&](Vec3d rest) { return transform_vector(h, rest); });

  Matrix4 f = h;
  for (int k = 0; k < 3; ++k) f.rows[k][k] += 1;
  const Matrix4 c = transposed(f) * f;
  const double lambda = 2 * shear_modulus * poisson / (1 - 2 * poisson);
  const double dilation = (c.rows[0][0] + c.rows[1][1] + c.rows[2][2] - 3) / 2;
  Matrix4 second = c;
  for (int r = 0; r < 3; ++r) {
    for (int k = 0; k < 3; ++k) second.rows[r][k] *= shear_modulus;
    second.rows[r][r] += lambda * dilation - shear_modulus;
  }
  const Matrix4 kirchhoff = f * second * transposed(f);
  constexpr int places[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {2, 0}};
  double worst = 0;
  for (const HostPoint& point : points_of(simulation)) {
    for (int k = 0; k < 6; ++k) {
      const auto [r, s] = places[k];
      worst = std::max(worst, std::abs(point.strain[k] - (c.rows[r][s] - (r == s ? 1 : 0)) / 2));
      ASSERT_NEAR(point.stress[k], kirchhoff.rows[r][s] / linear_determinant(f), 1e-5 * young);
    }
  }
  expect_below("affine", worst, 1e-5);
}

TEST_P(SoftElastic, TurningMakesNoForce) {
  for (const int kind : {0, 1, 2}) {
    Body body = ball(5.3);
    if (kind == 1) body.material.law = Law::stvk;
    if (kind == 2) body.material.yield_stress = young / 100;
    Simulation simulation(context(), adrift(body));
    const Matrix4 turn = Matrix4::rotation({40, -75, 130});
    displace(simulation, [&](Vec3d rest) { return transform_vector(turn, rest) - rest; });
    double worst = 0;
    for (const HostPoint& point : points_of(simulation))
      worst = std::max(worst, length(point.force));
    expect_below(fmt::format("rotation_{}", kind), worst / (young * cell * cell), 1e-4);
  }
}

TEST_P(SoftElastic, BondsMakeNoNetForceOrTorque) {
  Body body = ball(5.3);
  body.material.damping = 1e-4;
  Simulation simulation(context(), adrift(body));
  std::mt19937 random(8);
  std::uniform_real_distribution<double> noise(-0.1, 0.1);
  const auto shaken = [&](Vec3d /*rest*/) {
    return Vec3d{noise(random), noise(random), noise(random)};
  };
  displace(simulation, [&](Vec3d rest) { return shaken(rest) * cell; });
  set_velocities(simulation, shaken);
  Vec3d force{};
  Vec3d torque{};
  double scale = 0;
  for (const HostPoint& point : points_of(simulation)) {
    force += point.force;
    torque += cross(point.position, point.force);
    scale += length(point.force);
  }
  expect_below("net_force", length(force) / scale, 1e-6);
  expect_below("net_torque", length(torque) / (5.3 * cell * scale), 1e-6);
}

TEST_P(SoftElastic, ABarHasItsModulusAndPoissonsRatio) {
  for (const Law law : {Law::neo_hookean, Law::stvk}) {
    const Beam bar{4};
    Body body = beam_body(bar);
    body.material.law = law;
    constexpr double stress = 1e-4 * young;
    body.pins = {{.box = slab(-1, 0)}};
    body.forces = {{.box = slab(bar.length() - cell, 1), .force = {stress * bar.area(), 0, 0}}};
    Simulation simulation(context(), quasi_static(body));
    simulation.advance_to(context(), long_step);

    const std::vector<HostPoint> points = points_of(simulation);
    const auto in_middle = [&](const HostPoint& p) {
      return std::abs(p.rest.x - bar.length() / 2) < bar.length() / 4;
    };
    const double along = mean_of(points, [](const HostPoint& p) { return p.strain[0]; }, in_middle);
    const double across =
        mean_of(points, [](const HostPoint& p) { return p.strain[1]; }, in_middle);
    expect_ratio("bar_modulus", stress / along / young, 0.01);
    expect_below("bar_poisson", std::abs(-across / along - poisson), 0.005);
    EXPECT_NEAR(simulation.reaction(context(), 0, 0).force.x / (-stress * bar.area()), 1, 0.01);
  }
}

TEST_P(SoftElastic, ACantileverBendsAsTimoshenkoSays) {
  for (const auto& [across, tolerance] : beam_cases) {
    if (across > 4 && !runs_long_cases()) break;
    const Beam beam{across};
    const double drop = 1e-3 * beam.length();
    Simulation simulation(context(),
                          quasi_static(cantilever(beam, drop / beam.compliance(beam.arm()))));
    simulation.advance_to(context(), long_step);
    expect_ratio(fmt::format("cantilever_{}", across), tip_drop(simulation, beam) / drop,
                 tolerance);
  }
}

TEST_P(SoftElastic, SoDoesOneThatLiesAskewInTheLattice) {
  if (!runs_long_cases()) GTEST_SKIP() << "needs TRILUME_LONG_TESTS";
  for (const auto& [across, tolerance] : beam_cases) {
    for (const Vec3d degrees : {Vec3d{30, 0, 0}, Vec3d{0, 20, 35}, Vec3d{25, -40, 15}}) {
      expect_ratio(fmt::format("askew_{}_{}", across, degrees.x),
                   askew_deflection({across}, degrees), tolerance);
    }
  }
}

TEST_P(SoftElastic, ABarTwistsAsSaintVenantSays) {
  if (!runs_long_cases()) GTEST_SKIP() << "needs TRILUME_LONG_TESTS";
  const Beam bar{8};
  Body body = beam_body(bar);
  body.pins = {
      {.box = slab(-1, 0)},
      {.box = slab(bar.length() - cell, 1), .path = {{.time = long_step, .rotate = {2, 0, 0}}}}};
  Simulation simulation(context(), quasi_static(body));
  simulation.advance_to(context(), long_step);
  const double torque = simulation.reaction(context(), 0, 1).torque.x;
  const double rigidity = shear_modulus * 0.1406 * bar.area() * bar.area();
  expect_ratio("twist", (2 * pi / 180) / (torque * (bar.length() - cell) / rigidity), 0.07);
}

TEST_P(SoftElastic, AHeavyLoadGivesTheElastica) {
  if (!runs_long_cases()) GTEST_SKIP() << "needs TRILUME_LONG_TESTS";
  const Beam beam{6};
  const double newtons = beam.bending_stiffness() / (beam.arm() * beam.arm());
  Simulation simulation(context(), quasi_static(cantilever(beam, newtons)));
  simulation.advance_to(context(), long_step);
  expect_ratio("elastica", tip_drop(simulation, beam) / (0.3017 * beam.arm()), 0.02);
}

TEST_P(SoftElastic, ACantileverRingsAtItsFirstFrequency) {
  if (!runs_long_cases()) GTEST_SKIP() << "needs TRILUME_LONG_TESTS";
  const Beam beam{6};
  Simulation simulation(context(), adrift(cantilever(beam, 0)));
  const double wave = 1.8751 / beam.length();
  const auto mode = [&](Vec3d rest) {
    const double s = wave * std::max(rest.x, 0.0);
    return std::cosh(s) - std::cos(s) - 0.7341 * (std::sinh(s) - std::sin(s));
  };
  set_velocities(simulation, [&](Vec3d rest) { return Vec3d{0, 0, 0.01 * mode(rest)}; });
  const double half_period =
      pi / (wave * wave * std::sqrt(beam.bending_stiffness() / (density * beam.area())));
  const auto swing_at = [&](double share) {
    simulation.advance_to(context(), share * half_period);
    return mean_of(points_of(simulation),
                   [&](const HostPoint& p) { return p.moved().z * mode(p.rest); });
  };
  const double before = swing_at(0.95);
  const double after = swing_at(1.05);
  expect_ratio("frequency", 1 / (0.95 + 0.1 * before / (before - after)), 0.02);
}

TEST_P(SoftElastic, VerletKeepsTheEnergyFor3000Steps) {
  Simulation simulation(context(), adrift(block({-6, -2, -2}, {6, 2, 2})));
  // It stretches by a tenth, twists and tumbles.
  set_velocities(simulation, [](Vec3d p) {
    const double wave = std::sin(pi * p.x / (12 * cell));
    return Vec3d{3, 60 * p.z, -60 * p.y} * wave + cross({5, 20, -10}, p);
  });
  const Measures first = simulation.measure(context(), 0);
  double worst = 0;
  while (simulation.steps() < 3000) {
    simulation.advance_to(context(), simulation.time() + 50 * simulation.time_step());
    const Measures now = simulation.measure(context(), 0);
    worst = std::max(worst, std::abs((now.kinetic_energy + now.elastic_energy) /
                                         (first.kinetic_energy + first.elastic_energy) -
                                     1));
    ASSERT_LT(length(now.angular_momentum - first.angular_momentum),
              1e-3 * length(first.angular_momentum));
  }
  expect_below("energy", worst, 0.02);
}

}  // namespace
}  // namespace trilume::softbody
