// Filling meshes with points, and refusing worlds that cannot work.

#include <numbers>

#include "trilume/mesh/shapes.h"

#include "softbody/specimens.h"

namespace trilume::softbody {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SoftSetup : public SoftBodyTest {
 protected:
  Measures measured(Body body) {
    return Simulation(context(), adrift(std::move(body))).measure(context(), 0);
  }

  std::string refusal(Context& on, World world) {
    try {
      const Simulation simulation(on, std::move(world));
    } catch (const ArgumentError& error) {
      return error.what();
    }
    return "nothing was refused";
  }
  std::string refusal(const std::function<void(Body&)>& spoil) {
    Body body = block({0, 0, 0}, {4, 4, 4});
    spoil(body);
    return refusal(context(), adrift(body));
  }

  /// The number after the last semicolon.
  static double suggestion(const std::string& message) {
    return std::stod(message.substr(message.rfind(';') + 1));
  }
};
TRILUME_ON_EACH_DEVICE(SoftSetup);

TEST_P(SoftSetup, ABoxGetsOnePointInTheMiddleOfEachCell) {
  Simulation simulation(context(), adrift(block({1, 2, 3}, {6, 6, 9})));
  EXPECT_EQ(simulation.point_count(0), 5 * 4 * 6);
  for (const HostPoint& point : points_of(simulation)) {
    for (int axis = 0; axis < 3; ++axis)
      ASSERT_NEAR(std::fmod(point.rest[axis] / cell, 1), 0.5, 1e-5);
    ASSERT_FLOAT_EQ(point.volume, cell * cell * cell);
  }
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(SoftSetup, CurvedBodiesHaveTheirVolumeAndCentre) {
  const Vec3d center{0.31, -0.2, 0.057};
  const Measures ring =
      measured(body_of(placed(make_torus(context(), 6 * cell, 2.6 * cell, 96, 64),
                              Matrix4::translation(center) * Matrix4::rotation({20, 0, 50}))));
  const double volume = 2 * std::numbers::pi * std::numbers::pi * 6 * 2.6 * 2.6 * std::pow(cell, 3);
  EXPECT_NEAR(ring.volume / volume, 1, 0.005);
  EXPECT_NEAR(ring.mass / (density * volume), 1, 0.005);
  EXPECT_LT(length(ring.center_of_mass - center), 0.01 * cell);
}

TEST_P(SoftSetup, HolesFlippedFacesAndOverlapsChangeNothing) {
  const Body whole = ball(4);
  const std::vector<Vec3f> positions = download(whole.mesh->positions);
  const std::vector<Vec3i> triangles = download(whole.mesh->triangles);
  const double volume = measured(whole).volume;
  const auto volume_of = [&](const std::vector<Vec3i>& faces) {
    return measured(body_of(placed(make_mesh(context(), host_view(positions), host_view(faces)))))
        .volume;
  };
  std::vector<Vec3i> holed;
  std::vector<Vec3i> flipped;
  std::vector<Vec3i> doubled = triangles;
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    const Vec3i t = triangles[i];
    if (i % 40 != 0) holed.push_back(t);
    flipped.push_back(i % 3 == 0 ? Vec3i{t.x, t.z, t.y} : t);
    doubled.push_back(t);
  }
  for (const auto& faces : {holed, flipped, doubled})
    EXPECT_NEAR(volume_of(faces) / volume, 1, 0.005);
}

TEST_P(SoftSetup, BadValuesAreRefusedWithOnesThatWork) {
  EXPECT_THAT(refusal([](Body& b) { b.material.poisson = 0.5; }),
              testing::MatchesRegex("body 0: poisson must be .* not 0.5; 0.49.* would work"));
  EXPECT_THAT(refusal([](Body& b) { b.material.poisson = -0.1; }), HasSubstr("0.3 would work"));
  EXPECT_THAT(refusal([](Body& b) { b.material.poisson = NAN; }), HasSubstr("poisson must"));
  EXPECT_THAT(refusal([](Body& b) { b.material.young = 0; }),
              HasSubstr("young must be positive, such as 1e6"));
  EXPECT_THAT(refusal([](Body& b) { b.material.density = INFINITY; }),
              HasSubstr("density must be finite"));
  EXPECT_THAT(refusal([](Body& b) { b.material.solidus = 5; }),
              HasSubstr("solidus needs a liquidus"));
  EXPECT_THAT(refusal([](Body& b) { b.material.hardening = 5; }),
              HasSubstr("needs a yield_stress"));
  EXPECT_THAT(refusal([](Body& b) { b.spacing = 0; }), HasSubstr("spacing must be positive"));
  EXPECT_THAT(refusal([](Body& b) { b.mesh = nullptr; }), HasSubstr("mesh is missing"));
  EXPECT_THAT(refusal([](Body& b) { b.pins = {{.box = everywhere}, {.box = slab(1, 2)}}; }),
              HasSubstr("the box of pins[1] holds no point; the mesh reaches from (0, 0, 0) to"));
  EXPECT_THAT(refusal([](Body& b) { b.forces = {{.start = 2, .stop = 1}}; }),
              HasSubstr("body 0, forces[0]: stop must be after start"));
  EXPECT_THAT(refusal(context(), {}), HasSubstr("at least one body"));
  EXPECT_THAT([] { preset("stele"); }, throws<ArgumentError>("the nearest is 'steel'"));
}

TEST_P(SoftSetup, ASpacingThatGivesNoPointsIsRefusedWithOneThatDoes) {
  Body body = block({0, 0, 0}, {4, 4, 0.1});
  const std::string message = refusal(context(), adrift(body));
  ASSERT_THAT(message, HasSubstr("spacing 0.01 gives no points"));
  body.spacing = suggestion(message);
  EXPECT_NEAR(measured(body).volume / (1.6 * std::pow(cell, 3)), 1, 0.1);

  const std::vector<Vec3f> corners{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  const std::vector<Vec3i> face{{0, 1, 2}};
  body = body_of(placed(make_mesh(context(), host_view(corners), host_view(face))));
  body.spacing = 0.1;
  EXPECT_THAT(refusal(context(), adrift(body)), HasSubstr("encloses no volume"));
}

TEST_P(SoftSetup, TooManyPointsAreRefusedWithASpacingThatFits) {
  Context small({.device = GetParam(), .memory_limit = 8 << 20});
  Body body = body_of(std::make_shared<Mesh>(make_box(small, {1, 1, 1})));
  for (const double spacing : {1e-8, 0.01}) {
    body.spacing = spacing;
    ASSERT_THAT(refusal(small, adrift(body)), HasSubstr("1 across, than fit in the 8."));
  }
  body.spacing = suggestion(refusal(small, adrift(body)));
  Simulation simulation(small, adrift(body));
  simulation.advance_to(small, simulation.time_step());
  EXPECT_GT(simulation.point_count(0), 8000);
}

TEST_P(SoftSetup, ItWarnsOfThinPartsOverlapsAndLongRuns) {
  const auto warnings_of = [&](World world) {
    warnings().clear();
    const Simulation simulation(context(), std::move(world));
    return warnings();
  };
  EXPECT_THAT(warnings_of(adrift(block({0, 0, 0}, {8, 8, 3}))),
              ElementsAre(HasSubstr("100% of it is under four points thick")));
  EXPECT_THAT(warnings_of({.ground = Ground{}, .bodies = {block({0, 0, -2}, {4, 4, 2})}}),
              ElementsAre(HasSubstr("starts about 0.02 below the ground")));
  EXPECT_THAT(
      warnings_of({.bodies = {ball(3)}, .obstacles = {{.mesh = box_mesh({0, 0, 0}, {9, 9, 9})}}}),
      ElementsAre(HasSubstr("inside an obstacle")));
  World world = adrift(block({0, 0, 0}, {4, 4, 4}));
  world.bodies[0].material = preset("steel");
  world.duration = 1e4;
  EXPECT_THAT(warnings_of(world),
              ElementsAre(testing::ContainsRegex("hours .* is stiff .*implicit")));
  world.integrator = Integrator::implicit;
  EXPECT_THAT(warnings_of(world), IsEmpty());
  world.bodies[0].material.diffusivity = 1;
  world.heaters = {{}};
  EXPECT_THAT(warnings_of(world), ElementsAre(HasSubstr("has a high diffusivity")));
  world = {.duration = 100, .bodies = {block({0, 0, 0}, {4, 4, 4})}};
  world.bodies[0].material.damping = 50;
  EXPECT_THAT(warnings_of(world), ElementsAre(HasSubstr("damping, which is in seconds")));
  world = {.bodies = {block({0, 0, 0}, {4, 4, 4}), block({4, 0, 0}, {8, 4, 4})}};
  world.bodies[0].cuts = {{.center = {0, 0, 1}}};
  EXPECT_THAT(warnings_of(world), ElementsAre("body 0: its cut at 0 s misses it"));
  EXPECT_THAT(warnings_of({.bodies = {ball(3), ball(3, {4, 0, 0})}}),
              ElementsAre(HasSubstr("body 0 starts partly inside body 1")));
}

TEST_P(SoftSetup, EveryPresetStandsUnderItsOwnWeight) {
  for (const std::string_view name : preset_names()) {
    World world{.integrator = Integrator::implicit,
                .ground = Ground{},
                .bodies = {block({0, 0, 0}, {4, 4, 4})}};
    world.bodies[0].material = preset(name);
    Simulation simulation(context(), world);
    simulation.advance_to(context(), 0.1);
    EXPECT_NEAR(simulation.measure(context(), 0).center_of_mass.z / cell, 2, 0.03) << name;
  }
}

TEST_P(SoftSetup, BadCallsChangeNothing) {
  Simulation simulation(context(), adrift(block({0, 0, 0}, {4, 4, 4})));
  simulation.advance_to(context(), 0.001);
  std::vector<Vec3f> values(64, {1, 0, 0});
  const Buffer<Vec3f> good = upload(values);
  values[9].y = NAN;
  EXPECT_THAT([&] { simulation.set_points(context(), 0, {good, upload(values)}); },
              throws<ArgumentError>("row 9 of velocity is not finite"));
  EXPECT_THAT([&] { simulation.set_points(context(), 0, {good.view().subview(0, 3)}); },
              throws<ArgumentError>("displacement has 3 rows, but the body has 64"));
  EXPECT_THAT([&] { simulation.advance_to(context(), 0); }, throws<ArgumentError>("no earlier"));
  EXPECT_THAT([&] { simulation.points(context(), 1); }, throws<ArgumentError>("no body 1"));
  EXPECT_THAT([&] { simulation.reaction(context(), 0, 0); }, throws<ArgumentError>("no pin 0"));
  EXPECT_THAT([&] { simulation.cut(context(), 0, {.normal = {}}); },
              throws<ArgumentError>("normal"));
  EXPECT_NEAR(simulation.measure(context(), 0).center_of_mass.x, 2 * cell, 1e-9);
}

TEST(SoftFrames, TheLastIsAtTheDuration) {
  EXPECT_EQ(frame_count({.duration = 0}), 1);
  EXPECT_EQ(frame_count({.duration = 0.1}), 4);
  EXPECT_EQ(frame_count({.duration = 0.11}), 5);
  EXPECT_EQ(frame_time({.duration = 0.11}, 3), 0.1);
  EXPECT_EQ(frame_time({.duration = 0.11}, 4), 0.11);
}

}  // namespace
}  // namespace trilume::softbody
