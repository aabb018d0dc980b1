#include <fmt/format.h>

#include "trilume/mesh/shapes.h"

#include "softbody/specimens.h"

namespace trilume::softbody {
namespace {

constexpr double g = 9.81;

class SoftContact : public SoftBodyTest {
 protected:
  /// Of the last body, along a direction, once the first shudder is over.
  double acceleration(World world, Vec3d way) {
    const int body = static_cast<int>(world.bodies.size()) - 1;
    for (Body& each : world.bodies) {
      each.material.young = 2e5;
      each.material.damping = 3e-4;
    }
    world.fps = 100;
    Simulation simulation(context(), std::move(world));
    const auto speed_at = [&](double time) {
      simulation.advance_to(context(), time);
      const Measures now = simulation.measure(context(), body);
      return dot(now.momentum, way) / now.mass;
    };
    const double first = speed_at(0.1);
    return (speed_at(0.2) - first) / 0.1;
  }

  static Vec3d tilted_gravity(double degrees) {
    return transform_vector(Matrix4::rotation({0, -degrees, 0}), {0, 0, -g});
  }
};
TRILUME_ON_EACH_DEVICE(SoftContact);

TEST_P(SoftContact, ABlockSlidesDownASteepSlopeAndStaysOnAGentleOne) {
  for (const Integrator method : methods) {
    World world{.gravity = tilted_gravity(30),
                .integrator = method,
                .ground = Ground{},
                .bodies = {block({0, 0, 0}, {6, 4, 2})}};
    expect_ratio(fmt::format("slope_{}", static_cast<int>(method)),
                 acceleration(world, {1, 0, 0}) / (0.24019 * g), 0.01);
    world.gravity = tilted_gravity(10);
    EXPECT_NEAR(acceleration(world, {1, 0, 0}), 0, 1e-3 * g);
  }
}

TEST_P(SoftContact, AMeshMakesTheSameSlope) {
  const Matrix4 tilt = Matrix4::rotation({0, 30, 0});
  for (const Integrator method : {Integrator::verlet, Integrator::implicit}) {
    const World world{.integrator = method,
                      .bodies = {body_of(box_mesh({0, 0, 0.1}, {8, 4, 3.1}, tilt))},
                      .obstacles = {{.mesh = box_mesh({20, 20, 20}, {21, 21, 21}), .friction = 1},
                                    {.mesh = box_mesh({-10, -10, -5}, {50, 10, 0}, tilt)}}};
    EXPECT_NEAR(acceleration(world, transform_vector(tilt, {1, 0, 0})) / (0.24019 * g), 1, 0.02);
  }
}

TEST_P(SoftContact, AFastBallStaysInABoxWithThinWalls) {
  for (const Integrator method : {Integrator::verlet, Integrator::implicit}) {
    Body body = ball(2.5);
    body.velocity = {9, 8, -7};
    World world = adrift(body, method);
    world.obstacles = {{.mesh = box_mesh({-5, -5, -5}, {5, 5, 5})}};
    Simulation simulation(context(), world);
    for (int frame = 1; frame <= 20; ++frame) {
      simulation.advance_to(context(), frame * 0.002);
      const Box3d bounds = simulation.measure(context(), 0).bounds;
      ASSERT_LT(max_component(maximum(bounds.max, -bounds.min)), 5 * cell);
    }
  }
}

TEST_P(SoftContact, ADroppedBallBouncesButNeverHigher) {
  Simulation simulation(context(), {.ground = Ground{.height = -0.05}, .bodies = {ball(3)}});
  double highest = -1;
  for (int frame = 1; frame <= 30; ++frame) {
    simulation.advance_to(context(), frame * 0.005);
    const Measures now = simulation.measure(context(), 0);
    ASSERT_GT(now.bounds.min.z, -0.05);
    if (frame > 14) highest = std::max(highest, now.center_of_mass.z);
  }
  EXPECT_LT(highest, 0);
  EXPECT_GT(highest, -0.3 * 0.02);
}

TEST_P(SoftContact, BodiesOfTwoSpacingsCollideAndKeepTheirMomentum) {
  for (const Integrator method : methods) {
    Body left = ball(3, {-4, 0, 0});
    left.velocity = {2, 0, 0};
    Body right = ball(3, {4, 0, 0});
    right.spacing = 0.75 * cell;
    World world = adrift(left, method);
    world.bodies.push_back(right);
    Simulation simulation(context(), world);
    const Vec3d momentum = simulation.measure(context(), 0).momentum;
    simulation.advance_to(context(), 0.025);
    const Measures a = simulation.measure(context(), 0);
    const Measures b = simulation.measure(context(), 1);
    EXPECT_LT(length(a.momentum + b.momentum - momentum), 2e-3 * length(momentum));
    EXPECT_GT(b.center_of_mass.x - a.center_of_mass.x, 5.5 * cell);
    // Equal balls trade their speeds, or share them if the integrator damps the bounce.
    EXPECT_GT(b.momentum.x / momentum.x, method == Integrator::implicit ? 0.49 : 0.8);
    EXPECT_LT(a.kinetic_energy + b.kinetic_energy, momentum.x * momentum.x / (2 * a.mass));
  }
}

TEST_P(SoftContact, BodiesThatSquashEachOtherByHalfComeApart) {
  Body left = ball(4, {-4.5, 0.3, 0.1});
  left.velocity = {10, 0, 0};
  Body right = ball(4, {4.5, 0, 0});
  right.velocity = -left.velocity;
  World world = adrift(left);
  world.bodies.push_back(right);
  Simulation simulation(context(), world);
  const double energy = 2 * simulation.measure(context(), 0).kinetic_energy;
  simulation.advance_to(context(), 0.015);
  const Measures a = simulation.measure(context(), 0);
  const Measures b = simulation.measure(context(), 1);
  EXPECT_GT(b.bounds.min.x - a.bounds.max.x, 2 * cell);
  EXPECT_GT(b.momentum.x / b.mass, 7);
  EXPECT_THAT(warnings(), testing::IsEmpty());
  EXPECT_LT(a.kinetic_energy + a.elastic_energy + b.kinetic_energy + b.elastic_energy, energy);
}

TEST_P(SoftContact, ABlowThatIsTooHardIsWarnedOf) {
  World world{.gravity = {}, .bodies = {ball(3, {-4, 0, 0}), ball(3, {4, 0, 0})}};
  world.bodies[0].velocity = {100, 0, 0};
  Simulation(context(), world).advance_to(context(), 0.002);
  EXPECT_THAT(warnings(), testing::Contains(testing::HasSubstr("may pass through each other")));
}

TEST_P(SoftContact, OneBlockSlidesOnAnotherByTheirFrictionAlone) {
  for (const double friction : {0.0, 0.3}) {
    World world{.gravity = tilted_gravity(25),
                .bodies = {block({-1, -2, -2}, {16, 6, 0}), block({0, 0, 0}, {5, 4, 2})}};
    world.bodies[0].pins = {{.box = everywhere}};
    world.bodies[1].friction = friction;
    const double expected = world.gravity.x + friction * world.gravity.z;
    EXPECT_NEAR(acceleration(world, {1, 0, 0}), expected, 0.01 * g) << friction;
  }
}

TEST_P(SoftContact, AndDoesNotCreepWhereItSticks) {
  World world{.gravity = tilted_gravity(10),
              .bodies = {block({-2, -2, -2}, {8, 6, 0}), block({0, 0, 0}, {5, 4, 2})}};
  world.bodies[0].pins = {{.box = everywhere}};
  world.bodies[1].material.damping = 1e-4;
  Simulation simulation(context(), world);
  simulation.advance_to(context(), 0.05);
  const double settled = simulation.measure(context(), 1).center_of_mass.x;
  simulation.advance_to(context(), 0.1);
  EXPECT_NEAR(simulation.measure(context(), 1).center_of_mass.x, settled, 1e-4 * cell);
}

TEST_P(SoftContact, ImplicitStepsSlideAndStackStiffBlocks) {
  World world{.integrator = Integrator::implicit,
              .ground = Ground{},
              .bodies = {block({0, 0, 0}, {4, 3, 2})}};
  world.bodies[0].velocity = {1, 0, 0};
  for (const double modulus : {1e9, 2e11}) {
    if (modulus > 1e9 && !runs_long_cases()) break;
    world.bodies[0].material.young = modulus;
    Simulation simulation(context(), world);
    simulation.advance_to(context(), 0.1);
    const Measures end = simulation.measure(context(), 0);
    EXPECT_NEAR(end.momentum.x / end.mass, 1 - 0.3 * g * 0.1, 0.002);
  }
  if (!runs_long_cases()) return;
  world.bodies = {block({0, 0, 0}, {6, 6, 4}), block({1, 1, 5}, {5, 5, 9})};
  for (Body& body : world.bodies) body.material = preset("steel");
  Simulation simulation(context(), world);
  simulation.advance_to(context(), 0.2);
  EXPECT_LT(length(simulation.measure(context(), 1).center_of_mass - Vec3d{3, 3, 6} * cell),
            0.01 * cell);
}

TEST_P(SoftContact, APinFeelsWhatItCarries) {
  World world{.bodies = {block({0, 0, 0}, {6, 6, 2}), block({1, 1, 2}, {5, 5, 4})}};
  world.bodies[0].pins = {{.box = everywhere}};
  world.bodies[1].drag = 1000;
  Simulation simulation(context(), world);
  simulation.advance_to(context(), 0.03);
  EXPECT_NEAR(simulation.reaction(context(), 0, 0).force.z / (0.104 * g), 1, 0.001);
}

TEST_P(SoftContact, OneBlockRestsOnAnother) {
  for (const Integrator method : {Integrator::verlet, Integrator::implicit}) {
    World world{.integrator = method,
                .ground = Ground{},
                .bodies = {block({0, 0, 0}, {6, 6, 2}), block({1, 1, 2}, {5, 5, 4})}};
    for (Body& body : world.bodies) body.drag = 50;
    Simulation simulation(context(), world);
    simulation.advance_to(context(), 0.1);
    EXPECT_LT(length(simulation.measure(context(), 1).center_of_mass - Vec3d{3, 3, 3} * cell),
              0.01 * cell);
  }
}

TEST_P(SoftContact, TheArmsOfAForkAreNotBondedButDoCollide) {
  Outline outline{{0, -3.25}, {14, -3.25}, {14, -0.25}, {3, -0.25},
                  {3, 0.25},  {14, 0.25},  {14, 3.25},  {0, 3.25}};
  for (Vec2<double>& corner : outline) corner = {corner.x * cell, corner.y * cell};
  const auto tip_moves = [&](double newtons, bool self_contact) {
    Body body = body_of(placed(extrude(context(), outline, 3 * cell)));
    body.self_contact = self_contact;
    body.drag = 300;
    body.pins = {{.box = slab(-1, 3 * cell)}};
    body.forces = {{.box = {{12 * cell, 0, -1}, {1, 1, 1}}, .force = {0, newtons, 0}}};
    Simulation simulation(context(), adrift(body));
    simulation.advance_to(context(), 0.05);
    return mean_of(
        points_of(simulation), [](const HostPoint& p) { return p.moved().y / cell; },
        [](const HostPoint& p) { return p.rest.x > 12 * cell && p.rest.y < 0; });
  };
  EXPECT_NEAR(tip_moves(10, true), 0, 0.01);
  EXPECT_NEAR(tip_moves(-10, false), 0, 0.01);
  EXPECT_LT(tip_moves(-10, true), -0.1);
}

}  // namespace
}  // namespace trilume::softbody
