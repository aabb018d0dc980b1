// Integrators, pins and forces.

#include <numbers>

#include "softbody/specimens.h"

namespace trilume::softbody {
namespace {

class SoftMotion : public SoftBodyTest {
 protected:
  Body cube() { return block({-2, -2, -2}, {2, 2, 2}); }

  /// One ball breaks and another melts, as they hit each other, the ground and a post.
  World eventful(Context& on, Integrator method) {
    World world{.integrator = method,
                .ground = Ground{.height = -3.2 * cell, .temperature = 200},
                .bodies = {ball(3), ball(3, {1, 0, 6.2})},
                .obstacles = {{.mesh = box_mesh({-5, -1, -4}, {-3.1, 1, 9})}}};
    world.bodies[0].material = {
        .young = 2e5, .yield_stress = 5e3, .diffusivity = 1e-2, .solidus = 30, .liquidus = 50};
    world.bodies[1].material.fracture_strain = 0.01;
    world.bodies[1].velocity = {-2, 0, -4};
    const auto move = [&](std::shared_ptr<const Mesh>& mesh) {
      mesh = std::make_shared<Mesh>(to_host(context(), *mesh, on));
    };
    if (on.device() == GetParam()) return world;
    for (Body& body : world.bodies) move(body.mesh);
    move(world.obstacles[0].mesh);
    return world;
  }

  /// Both bodies' positions and velocities.
  std::vector<Vec3f> outcome(Context& on, Integrator method, bool is_watched = false) {
    Simulation simulation(on, eventful(on, method));
    std::vector<Vec3f> values;
    for (const double time : {0.004, 0.008}) {
      simulation.advance_to(on, time);
      for (int body = 0; body < 2 && is_watched; ++body) {
        simulation.points(on, body);
        simulation.surface(on, body);
      }
    }
    EXPECT_GT(simulation.measure(on, 0).molten_points, 0);
    EXPECT_GT(simulation.measure(on, 1).broken_bonds, 0);
    for (int body = 0; body < 2; ++body) {
      const Points points = simulation.points(on, body);
      for (const Buffer<Vec3f>* array : {&points.position, &points.velocity}) {
        for (const Vec3f value : to_host(on, *array)) values.push_back(value);
      }
    }
    return values;
  }
};
TRILUME_ON_EACH_DEVICE(SoftMotion);

TEST_P(SoftMotion, AThrownBodyFollowsItsParabola) {
  for (const Integrator method : methods) {
    Body body = cube();
    body.velocity = {3, 0, 4};
    Simulation simulation(context(), {.integrator = method, .bodies = {body}});
    simulation.advance_to(context(), 0.1);
    // Methods of the first order run ahead by half a step.
    const bool is_first_order = method == Integrator::euler || method == Integrator::implicit;
    const double ahead = is_first_order ? 0.1 / static_cast<double>(simulation.steps()) : 0;
    const Measures end = simulation.measure(context(), 0);
    EXPECT_LT(length(end.center_of_mass - Vec3d{0.3, 0, 0.4 - 9.81 * 0.1 * (0.1 + ahead) / 2}),
              1e-6);
    EXPECT_LT(length(end.momentum / end.mass - Vec3d{3, 0, 4 - 0.981}), 1e-5);
  }
}

TEST_P(SoftMotion, AStiffBodyFarAwayAndFastGainsNoStrain) {
  Body body = body_of(box_mesh({-2, -2, -2}, {2, 2, 2}, Matrix4::translation({4e5, 5e6, 100})));
  body.velocity = {3000, 0, 0};
  Simulation simulation(context(), {.bodies = {body}});
  simulation.advance_to(context(), 0.05);
  EXPECT_NEAR(simulation.measure(context(), 0).center_of_mass.x, 4e5 + 150, 1e-6);
  EXPECT_LT(mean_of(points_of(simulation), &HostPoint::von_mises), 1e-6 * young);
}

TEST_P(SoftMotion, DragGivesTheTerminalSpeedHoweverStrong) {
  for (const Integrator method : methods) {
    for (const double drag : {400.0, 4e4}) {
      Body body = cube();
      body.drag = drag;
      Simulation simulation(context(), {.fps = 2 * drag, .integrator = method, .bodies = {body}});
      simulation.advance_to(context(), 40 / drag);
      const Measures end = simulation.measure(context(), 0);
      EXPECT_NEAR(end.momentum.z / end.mass * drag, -9.81, 0.02);
    }
  }
}

TEST_P(SoftMotion, AForceGivesItsImpulse) {
  for (const Integrator method : methods) {
    Body body = cube();
    body.forces = {{.box = slab(0, 1), .force = {2, 0, 0}, .start = 0.00123, .stop = 0.00777}};
    Simulation simulation(context(), adrift(body, method));
    simulation.advance_to(context(), 0.004);
    simulation.advance_to(context(), 0.01);
    EXPECT_NEAR(simulation.measure(context(), 0).momentum.x / (2 * 0.00654), 1, 1e-3);
  }
}

TEST_P(SoftMotion, DampingStillsAWobbleButNotASpin) {
  Body body = cube();
  body.material.damping = 3e-4;
  body.spin = {0, 0, 360};
  Simulation simulation(context(), adrift(body));
  const Measures first = simulation.measure(context(), 0);
  displace(simulation, [](Vec3d rest) { return Vec3d{0, 0, 0.05 * rest.z}; });
  simulation.advance_to(context(), 0.05);
  const Measures end = simulation.measure(context(), 0);
  // Its points lie 0.5 and 1.5 cells from each middle plane.
  EXPECT_NEAR(first.angular_momentum.z, first.mass * 2.5 * cell * cell * 2 * std::numbers::pi,
              1e-10);
  EXPECT_NEAR((end.kinetic_energy + end.elastic_energy) / first.kinetic_energy, 1, 0.01);
}

TEST_P(SoftMotion, NeoHookeanMaterialRecoversFromBeingInsideOut) {
  Body body = cube();
  body.drag = 500;
  body.self_contact = false;
  Simulation simulation(context(), adrift(body));
  displace(simulation, [](Vec3d rest) { return Vec3d{0, 0, -1.5 * rest.z}; });
  simulation.advance_to(context(), 0.06);
  EXPECT_LT(mean_of(points_of(simulation), &HostPoint::von_mises), 1e-3 * young);
  EXPECT_NEAR(simulation.measure(context(), 0).bounds.size().z, 3 * cell, 0.01 * cell);
}

TEST_P(SoftMotion, PinsHoldFollowTheirPathsAndLetGo) {
  for (const Integrator method : methods) {
    Body body = block({0, -2, -2}, {8, 2, 2});
    body.pins = {{.box = slab(-1, cell)},
                 {.box = slab(7 * cell, 1),
                  .path = {{.time = 0.02, .translate = {cell, 0, 0}, .rotate = {60, 0, 0}}},
                  .release = 0.0301}};
    body.drag = 500;
    Simulation simulation(context(), {.fps = 200, .integrator = method, .bodies = {body}});
    const auto expect_end_at = [&](double shift, double degrees, double tolerance) {
      for (const HostPoint& p : points_of(simulation)) {
        const Vec3d wanted =
            transform_vector(Matrix4::rotation({degrees, 0, 0}), p.rest) + Vec3d{shift, 0, 0};
        if (p.rest.x < cell) {
          ASSERT_EQ(p.position, p.rest);
        } else if (p.rest.x > 7 * cell) {
          ASSERT_LT(length(p.position - wanted), tolerance * cell);
        }
      }
    };
    simulation.advance_to(context(), 0.01);
    expect_end_at(cell / 2, 30, 1e-5);
    simulation.move_pin(0, 1, {.time = 0.025, .translate = {cell, 0, 0}, .rotate = {-20, 0, 0}});
    simulation.advance_to(context(), 0.03);
    expect_end_at(cell, -20, 1e-5);
    simulation.advance_to(context(), 0.07);
    expect_end_at(0, 0, 0.1);
  }
}

TEST_P(SoftMotion, ImplicitStepsHangSteelAtAFrameEach) {
  Body body = block({0, 0, 0}, {4, 4, 21});
  body.material = {.density = 7850, .young = 200e9, .poisson = 0};
  body.pins = {{.box = {{-1, -1, 20 * cell}, {1, 1, 1}}}};
  Simulation simulation(context(), {.integrator = Integrator::implicit, .bodies = {body}});
  simulation.advance_to(context(), 0.1);
  EXPECT_EQ(simulation.steps(), 3);
  const Measures end = simulation.measure(context(), 0);
  EXPECT_NEAR(simulation.reaction(context(), 0, 0).force.z / (end.mass * 9.81), 1, 0.01);
  const double stress = mean_of(
      points_of(simulation), [](const HostPoint& p) { return p.stress[2]; },
      [](const HostPoint& p) { return std::abs(p.rest.z - 10 * cell) < cell; });
  EXPECT_NEAR(stress / (7850 * 9.81 * 10 * cell), 1, 0.01);
}

TEST_P(SoftMotion, AndTurnItWithOnlyTheirOwnDamping) {
  Body body = cube();
  body.material = preset("steel");
  body.spin = {0, 0, 90};
  Simulation simulation(context(), adrift(body, Integrator::implicit));
  const double first = simulation.measure(context(), 0).angular_momentum.z;
  simulation.advance_to(context(), 0.5);
  // Each step of backward Euler keeps the cosine of its turn, squared, and the first only one.
  const double kept = std::pow(std::cos(3 * std::numbers::pi / 180), 29);
  EXPECT_NEAR(simulation.measure(context(), 0).angular_momentum.z / first, kept, 0.005);
}

TEST_P(SoftMotion, TwoRunsGiveTheSameBytesWhoeverWatches) {
  for (const Integrator method : methods) {
    const std::vector<Vec3f> first = outcome(context(), method);
    EXPECT_EQ(first, outcome(context(), method, true));
    // Only the implicit method adds over points, in an order that differs between devices.
    if (on_gpu() && method == Integrator::implicit) continue;
    Context single({.threads = 1});
    EXPECT_EQ(first, outcome(single, method));
  }
}

TEST_P(SoftMotion, ACancelledRunGoesOn) {
  Simulation simulation(context(), {.bodies = {cube()}});
  context().on_progress([](const Progress& progress) { return progress.fraction < 0.3; });
  EXPECT_THROW(simulation.advance_to(context(), 0.05), Cancelled);
  const Measures paused = simulation.measure(context(), 0);
  EXPECT_LT(simulation.time(), 0.03);
  EXPECT_NEAR(paused.momentum.z / paused.mass, -9.81 * simulation.time(), 1e-6);
  context().on_progress({});
  simulation.advance_to(context(), 0.05);
  EXPECT_NEAR(simulation.measure(context(), 0).center_of_mass.z, -9.81 * 0.05 * 0.05 / 2, 1e-7);
}

TEST_P(SoftMotion, ARunThatDivergesSaysWhenAndWhere) {
  Body body = cube();
  body.name = "jelly";
  body.pins = {{.box = slab(-1, -cell)}};
  Simulation simulation(context(), {.time_step = 1e-3, .bodies = {body}});
  EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr("0.00014 is stable")));
  EXPECT_THAT([&] { simulation.advance_to(context(), 1); },
              testing::ThrowsMessage<Diverged>(testing::MatchesRegex(
                  "'jelly' diverged at 0.00[1-9] s, at its point [0-9]+, which started at .*"
                  "time_step is 0.001 s, and about 0.00014 s is stable")));
  EXPECT_THROW(simulation.points(context(), 0), Diverged);
}

TEST_P(SoftMotion, NoFrameOfItIsBlownUp) {
  for (int steps = 1; steps < 6; ++steps) {
    Body body = cube();
    body.pins = {{.box = slab(-1, -cell)}};
    Simulation simulation(context(), {.time_step = 2e-3, .bodies = {body}});
    const auto run = [&] {
      for (int frame = 1; frame < 20; ++frame) {
        simulation.advance_to(context(), frame * steps * 2e-3);
        for (const HostPoint& point : points_of(simulation))
          ASSERT_TRUE(length(point.position) < 1 && is_finite(point.force));
      }
    };
    EXPECT_THAT(run, throws<Diverged>("about 0.00014 s is stable"));
  }
}

}  // namespace
}  // namespace trilume::softbody
