// Plasticity, heat, melting and fracture.

#include <algorithm>
#include <numbers>

#include <fmt/format.h>

#include "trilume/mesh/shapes.h"

#include "softbody/specimens.h"

namespace trilume::softbody {
namespace {

class SoftInelastic : public SoftBodyTest {
 protected:
  /// 16 cells long, and pulled by 5% from rollers at both ends.
  Body pulled_bar(double seconds) {
    Body body = block({-0.5, 0, 0}, {16.5, 4, 4});
    body.material.yield_stress = 0.005 * young;
    body.material.hardening = 0.1 * young;
    body.pins = {{.box = slab(-1, cell / 2), .axes = {true, false, false}},
                 {.box = slab(15.5 * cell, 1),
                  .axes = {true, false, false},
                  .path = {{.time = seconds, .translate = {0.05 * 16 * cell, 0, 0}}}}};
    return body;
  }

  /// Over its middle half.
  double gauge_stretch(Simulation& simulation) {
    const std::vector<HostPoint> points = points_of(simulation);
    const auto mark = [&](double x) {
      return mean_of(
          points, [](const HostPoint& p) { return p.position.x; },
          [&](const HostPoint& p) { return std::abs(p.rest.x - x * cell) < cell / 2; });
    };
    return (mark(12) - mark(4)) / (8 * cell);
  }

  Body wax(Vec3d low, Vec3d high) {
    Body body = block(low, high);
    body.material.young = 1e5;
    body.material.solidus = 40;
    body.material.liquidus = 60;
    return body;
  }
};
TRILUME_ON_EACH_DEVICE(SoftInelastic);

TEST_P(SoftInelastic, AHardeningBarFollowsTheBilinearLawAndKeepsItsSet) {
  for (const Integrator method : {Integrator::verlet, Integrator::rk4, Integrator::implicit}) {
    if (method != Integrator::implicit && !runs_long_cases()) continue;
    Body body = pulled_bar(2);
    body.material.damping = 1e-4;
    body.drag = 20;
    body.pins[1].release = 2.01;
    World world = adrift(body, method);
    world.fps = 5;
    Simulation simulation(context(), world);
    simulation.advance_to(context(), 2);

    // True stress and logarithmic strain.
    const Material& m = body.material;
    const double strain = std::log(gauge_stretch(simulation));
    EXPECT_NEAR(strain, 0.05, 0.007);
    const double stress = (m.yield_stress + m.hardening * strain) / (1 + m.hardening / young);
    const double newtons = stress * 16 * cell * cell / std::exp(strain);
    expect_ratio(fmt::format("hardening_{}", static_cast<int>(method)),
                 simulation.reaction(context(), 0, 1).force.x / newtons, 0.03);

    simulation.advance_to(context(), 2.6);
    const double set = strain - stress / young;
    const auto in_gauge = [](const HostPoint& p) {
      return std::abs(p.rest.x - 8 * cell) < 4 * cell;
    };
    EXPECT_NEAR(mean_of(points_of(simulation), &HostPoint::plastic_strain, in_gauge) / set, 1,
                0.03);
    EXPECT_NEAR(std::log(gauge_stretch(simulation)) / set, 1, 0.03);
  }
}

TEST_P(SoftInelastic, AHingeCarriesItsLimitMoment) {
  if (!runs_long_cases()) GTEST_SKIP() << "needs TRILUME_LONG_TESTS";
  for (const Integrator method : {Integrator::implicit, Integrator::verlet}) {
    for (const double n : {6, 8}) {
      const double seconds = method == Integrator::implicit ? 100 : 2;
      Body body = block({-2, -n / 2, -n / 2}, {3 * n + 2, n / 2, n / 2});
      body.material.yield_stress = 1e-3 * young;
      body.drag = 10;
      // The far end turns to eight times the curvature at which yield starts, and slides freely.
      const double degrees = 8 * (2 * 1e-3 / n) * 3 * n * 180 / pi;
      body.pins = {{.box = slab(-1, 0)},
                   {.box = slab(3 * n * cell, 1),
                    .axes = {true, false, false},
                    .path = {{.time = seconds, .rotate = {0, degrees, 0}}}}};
      World world = adrift(body, method);
      world.fps = 10 / seconds;
      Simulation simulation(context(), world);
      simulation.advance_to(context(), seconds);
      const double limit = body.material.yield_stress * std::pow(n * cell, 3) / 4;
      expect_ratio(fmt::format("hinge_{}_{}", n, static_cast<int>(method)),
                   simulation.reaction(context(), 0, 1).torque.y / limit, 0.1);
    }
  }
}

TEST_P(SoftInelastic, ACosineOfHeatFadesAtItsRateAndNoneIsLost) {
  for (const auto& [n, tolerance] : {std::pair{6.0, 0.1}, std::pair{12.0, 0.05}}) {
    if (n > 6 && !runs_long_cases()) break;
    Body body = block({0, 0, 0}, {4 * n, n, n});
    body.material.diffusivity = 1e-3;
    const double length = 4 * n * cell;
    const double rate = body.material.diffusivity * pi * pi / (length * length);
    Simulation simulation(context(), quasi_static(body));
    const auto mode = [&](Vec3d rest) { return std::cos(pi * rest.x / length); };
    set_temperatures(simulation, [&](Vec3d rest) { return 300 + 10 * mode(rest); });
    simulation.advance_to(context(), 0.5 / rate);
    const std::vector<HostPoint> points = points_of(simulation);
    const double amplitude = 2 * mean_of(points, [&](const HostPoint& p) {
                               return (p.temperature - 300) * mode(p.rest);
                             });
    expect_ratio(fmt::format("heat_{}", n), std::log(10 / amplitude) / 0.5, tolerance);
    EXPECT_NEAR(mean_of(points, &HostPoint::temperature), 300, 1e-4);
  }
}

TEST_P(SoftInelastic, HeatersAndWallsGiveTheirTemperatures) {
  World world = adrift(block({0, 0, 0}, {4, 4, 4}));
  world.ground = Ground{.temperature = 90};
  world.heaters = {
      {.box = slab(2 * cell, 1), .temperature = 120, .rate = 50, .start = 0.01, .stop = 0.03}};
  Simulation simulation(context(), world);
  simulation.advance_to(context(), 0.04);
  for (const HostPoint& point : points_of(simulation)) {
    const double heated = point.rest.x > 2 * cell ? 120 - 100 * std::exp(-1.0) : 20;
    ASSERT_NEAR(point.temperature, point.rest.z < cell ? 90 : heated, 1e-3);
  }
}

TEST_P(SoftInelastic, AMoltenColumnFillsItsTankToTheLevelOfItsVolume) {
  if (!runs_long_cases()) GTEST_SKIP() << "needs TRILUME_LONG_TESTS";
  Body body = wax({0, 0, 0}, {8, 8, 24});
  body.temperature = 80;
  body.drag = 3;
  World world{.bodies = {body},
              .obstacles = {{.mesh = box_mesh({0, 0, 0}, {16, 10, 60}), .friction = 0}}};
  Simulation simulation(context(), world);
  simulation.advance_to(context(), 2.5);
  const Measures end = simulation.measure(context(), 0);
  EXPECT_EQ(end.molten_points, 8 * 8 * 24);
  EXPECT_GT(end.bounds.size().x, 14.5 * cell);
  EXPECT_LT(end.bounds.size().x, 16 * cell);
  EXPECT_GT(end.bounds.min.z, 0);
  expect_ratio("molten_volume", 2 * end.center_of_mass.z * (160 * cell * cell) / end.volume, 0.1);
}

TEST_P(SoftInelastic, WaxSlumpsOnlyWhenHotAndSetsAsItLies) {
  World world{.ground = Ground{}, .bodies = {wax({0, 0, 0}, {4, 4, 6})}};
  world.heaters = {{.temperature = 80, .start = 0.05, .stop = 0.15},
                   {.temperature = 20, .start = 0.15}};
  Simulation simulation(context(), world);
  const auto height_at = [&](double time) {
    simulation.advance_to(context(), time);
    return simulation.measure(context(), 0).center_of_mass.z / cell;
  };
  EXPECT_NEAR(height_at(0.05), 3, 0.02);
  const double slumped = height_at(0.2);
  EXPECT_LT(slumped, 2.2);
  EXPECT_EQ(simulation.measure(context(), 0).molten_points, 0);
  EXPECT_NEAR(height_at(0.3), slumped, 0.2);
}

TEST_P(SoftInelastic, ANotchedBarPullsApartInTwoAtTheNotch) {
  Outline outline{{-10, -3}, {-1, -3}, {0, -1.5}, {1, -3}, {10, -3},
                  {10, 3},   {1, 3},   {0, 1.5},  {-1, 3}, {-10, 3}};
  for (Vec2<double>& corner : outline) corner = {corner.x * cell, corner.y * cell};
  Body body = body_of(placed(extrude(context(), outline, 4 * cell)));
  body.material.fracture_strain = 0.03;
  body.material.damping = 1e-4;
  body.pins = {{.box = slab(-1, -8 * cell)}, {.box = slab(8 * cell, 1), .velocity = {0.1, 0, 0}}};
  Simulation simulation(context(), adrift(body));
  simulation.advance_to(context(), 0.01);
  EXPECT_EQ(simulation.measure(context(), 0).broken_bonds, 0);
  simulation.advance_to(context(), 0.1);
  EXPECT_EQ(simulation.measure(context(), 0).pieces, 2);
  for (const HostPoint& point : points_of(simulation)) {
    if (std::abs(point.rest.x) > 2 * cell) {
      ASSERT_EQ(point.piece, point.rest.x < 0 ? 0 : 1);
    }
  }
}

TEST_P(SoftInelastic, ACutLetsAPieceFallAndASmallOneDoesNot) {
  Body body = block({0, 0, 0}, {4, 4, 8});
  body.pins = {{.box = {{-1, -1, 7 * cell}, {1, 1, 1}}}};
  body.cuts = {{.time = 0.02, .center = {0, 0, 4 * cell}}};
  Simulation simulation(context(), {.bodies = {body}});
  simulation.cut(context(), 0, {.center = {0, 0, 4 * cell}, .radius = 2 * cell});
  simulation.advance_to(context(), 0.019);
  EXPECT_GT(simulation.measure(context(), 0).broken_bonds, 0);
  EXPECT_EQ(simulation.measure(context(), 0).pieces, 1);
  simulation.advance_to(context(), 0.12);
  // Each of the two layers at the cut had 10 by 10 bonds to the other.
  EXPECT_EQ(simulation.measure(context(), 0).broken_bonds, 100);
  const std::vector<HostPoint> points = points_of(simulation);
  const auto drop = [](const HostPoint& p) { return -p.moved().z; };
  EXPECT_NEAR(mean_of(points, drop, [](const HostPoint& p) { return p.piece == 0; }),
              9.81 * 0.01 / 2, 0.1 * cell * 2);
  EXPECT_NEAR(mean_of(points, drop, [](const HostPoint& p) { return p.piece == 1; }), 0,
              0.01 * cell);
}

}  // namespace
}  // namespace trilume::softbody
