#include <fmt/format.h>

#include "trilume/mesh/measure.h"
#include "trilume/softbody/files.h"

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume::softbody {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// Four lines, and then more keys of the body.
constexpr std::string_view block =
    "[[bodies]]\nshape = { type = 'box', size = [1, 1, 1] }\nspacing = 0.25\nmaterial = 'rubber'\n";

class SoftSceneFile : public DeviceTest {
 protected:
  WorldFile load(std::string_view text) {
    return load_world(context(), folder.write("scene.toml", text));
  }

  /// With no folder.
  std::string fault_of(std::string_view text) {
    try {
      simulate(context(), folder.write("scene.toml", text), {}, {.duration = 1e-6});
    } catch (const FileError& error) {
      return std::string(error.what()).substr(folder.path().native().size() + 1);
    }
    return "no fault";
  }
  void expect_fault(const std::string& text, int line, const std::string& cause) {
    const std::string fault = fault_of(text);
    EXPECT_THAT(fault, StartsWith(fmt::format("scene.toml:{}: ", line))) << text;
    EXPECT_THAT(fault, HasSubstr(cause));
  }
  void expect_body_fault(std::string_view keys, int line, const std::string& cause) {
    expect_fault(fmt::format("{}{}", block, keys), line, cause);
  }

  ScratchFolder folder;
};
TRILUME_ON_EACH_DEVICE(SoftSceneFile);

TEST_P(SoftSceneFile, ReadsTheWorldAndItsSurroundings) {
  folder.write("ramp.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
  const WorldFile read = load(fmt::format("{}{}", R"(
    duration = 2.5
    fps = 24
    gravity = [1, 2, 3]
    integrator = "rk4"
    time_step = 1e-4
    ground = { height = -1, friction = 0.5, temperature = 90 }
    camera = { eye = [1, -2, 3], look_at = [0, 0, 1], fov = 40, size = [64, 48], samples = 2 }
    [[obstacles]]
    mesh = "ramp.obj"
    scale = 2
    rotate = [90, 0, 0]
    translate = [0, 0, 10]
    friction = 0.1
    temperature = 5
    color = "#FF0033"
    [[heaters]]
    min = [0, -inf, 0]
    max = [1, 2, inf]
    temperature = 300
    rate = 4
    start = 0.5
    stop = 1.5
    [[heaters]]
    temperature = 7
  )",
                                          block));
  const World& world = read.world;
  EXPECT_EQ(world.duration, 2.5);
  EXPECT_EQ(world.fps, 24);
  EXPECT_EQ(world.gravity, (Vec3d{1, 2, 3}));
  EXPECT_EQ(world.integrator, Integrator::rk4);
  EXPECT_EQ(world.time_step, 1e-4);
  const Ground ground = world.ground.value_or(Ground{});
  EXPECT_EQ(ground.height, -1);
  EXPECT_EQ(ground.friction, 0.5);
  EXPECT_EQ(ground.temperature, 90);

  const Obstacle& ramp = world.obstacles.at(0);
  EXPECT_EQ(bounds(context(), *ramp.mesh), (Box3d{{0, 0, 10}, {2, 0, 14}}));
  EXPECT_EQ(ramp.friction, 0.1);
  EXPECT_EQ(ramp.temperature, 5);
  EXPECT_EQ(ramp.color, (Vec3f{1, 0, 0.2f}));
  const Heater& heater = world.heaters.at(0);
  EXPECT_EQ(heater.box, (Box3d{{0, -INFINITY, 0}, {1, 2, INFINITY}}));
  EXPECT_THAT((std::array{heater.temperature, heater.rate, heater.start, heater.stop}),
              ElementsAre(300, 4, 0.5, 1.5));
  EXPECT_EQ(world.heaters.at(1).box, everywhere);

  const CameraOptions& camera = read.film.camera;
  EXPECT_EQ(camera.eye, (Vec3d{1, -2, 3}));
  EXPECT_EQ(camera.look_at, (Vec3d{0, 0, 1}));
  EXPECT_EQ(camera.fov, 40);
  EXPECT_THAT((std::array{camera.width, camera.height, read.film.samples}), ElementsAre(64, 48, 2));
  EXPECT_THAT(read.files, ElementsAre(folder.path() / "scene.toml", folder.path() / "ramp.obj"));
}

TEST_P(SoftSceneFile, ReadsEveryKeyOfABody) {
  const Body body = load(fmt::format("{}{}", block, R"(
    name = "die"
    drag = 0.5
    friction = 0.7
    self_contact = false
    velocity = [1, 2, 3]
    spin = [4, 5, 6]
    temperature = 35
    surface = "rebuilt"
    color = [0.25, 0.5, 1]
    forces = [{ min = [0, 0, 0], max = [1, 1, 1], force = [7, 8, 9], start = 1, stop = 2 }]
    cuts = [{ time = 3, center = [0, 1, 0], normal = [1, 0, 0], radius = 4 }]
    [[bodies.pins]]
    min = [-1, -2, -3]
    max = [0, 1, 2]
    axes = "zx"
    path = [{ time = 1, translate = [0, 0, 2], rotate = [0, 90, 0] }]
    velocity = [3, 2, 1]
    center = [1, 1, 0]
    release = 5
  )"))
                        .world.bodies.at(0);
  EXPECT_EQ(body.name, "die");
  EXPECT_THAT((std::array{body.spacing, body.drag, body.friction, body.temperature}),
              ElementsAre(0.25, 0.5, 0.7, 35));
  EXPECT_FALSE(body.self_contact);
  EXPECT_TRUE(body.refine) << "a shape is refined unless it says otherwise";
  EXPECT_EQ(body.velocity, (Vec3d{1, 2, 3}));
  EXPECT_EQ(body.spin, (Vec3d{4, 5, 6}));
  EXPECT_EQ(body.surface, Surface::rebuilt);
  EXPECT_EQ(body.color, (Vec3f{0.25f, 0.5f, 1}));

  const Force& force = body.forces.at(0);
  EXPECT_EQ(force.box, (Box3d{{0, 0, 0}, {1, 1, 1}}));
  EXPECT_EQ(force.force, (Vec3d{7, 8, 9}));
  const Cut& cut = body.cuts.at(0);
  EXPECT_EQ(cut.center, (Vec3d{0, 1, 0}));
  EXPECT_EQ(cut.normal, (Vec3d{1, 0, 0}));
  const Pin& pin = body.pins.at(0);
  EXPECT_EQ(pin.box, (Box3d{{-1, -2, -3}, {0, 1, 2}}));
  EXPECT_THAT(pin.axes, ElementsAre(true, false, true));
  EXPECT_EQ(pin.path.at(0).translate, (Vec3d{0, 0, 2}));
  EXPECT_EQ(pin.path.at(0).rotate, (Vec3d{0, 90, 0}));
  EXPECT_EQ(pin.velocity, (Vec3d{3, 2, 1}));
  EXPECT_EQ(pin.center, (Vec3d{1, 1, 0}));
  EXPECT_THAT(
      (std::array{force.start, force.stop, cut.time, cut.radius, pin.release, pin.path.at(0).time}),
      ElementsAre(1, 2, 3, 4, 5, 1));
}

TEST_P(SoftSceneFile, PutsABodysKeysOverItsMaterialsOverAPreset) {
  const World world = load(R"(
    bodies = [
      { shape = { type = "box", size = [1, 1, 1] }, spacing = 1, material = "soft", poisson = 0.1 },
      { shape = { type = "box", size = [1, 1, 1] }, spacing = 1, material = "rubber" },
    ]
    [materials.soft]
    preset = "rubber"
    young = 123
    poisson = 0.2
    law = "stvk"
    fracture_strain = 0.5
    [materials.rubber]
    density = 1
    young = 2e3
    poisson = 0.25
    damping = 3e-3
    yield_stress = 4
    hardening = 5
    diffusivity = 6
    solidus = 7
    liquidus = 8
  )")
                          .world;
  const Material& soft = world.bodies.at(0).material;
  EXPECT_THAT((std::array{soft.density, soft.young, soft.poisson, soft.fracture_strain}),
              ElementsAre(preset("rubber").density, 123, 0.1, 0.5));
  EXPECT_EQ(soft.law, Law::stvk);
  const Material& own = world.bodies.at(1).material;
  EXPECT_THAT((std::array{own.density, own.young, own.poisson, own.damping, own.yield_stress,
                          own.hardening, own.diffusivity, own.solidus, own.liquidus}),
              ElementsAre(1, 2e3, 0.25, 3e-3, 4, 5, 6, 7, 8));
}

TEST_P(SoftSceneFile, IsReadOnceAndThenEstimatedLoadedAndRun) {
  const std::filesystem::path path = folder.write("scene.toml", block);
  SceneFile brief(path, {.duration = 1e-3, .samples = 3});
  const SceneFile lengthy(path, {.duration = 100});
  std::filesystem::remove(path);
  EXPECT_GT(brief.estimate_seconds({}), 0);
  EXPECT_GT(lengthy.estimate_seconds({}), 100 * brief.estimate_seconds({}));
  EXPECT_EQ(brief.load(context()).film.samples, 3);
  Simulation simulation = brief.simulate(context(), {});
  EXPECT_EQ(simulation.time(), 1e-3);
  const Measures fallen = simulation.measure(context(), 0);
  EXPECT_NEAR(fallen.momentum.z / fallen.mass, -9.81e-3, 1e-6);
}

TEST_P(SoftSceneFile, NamesTheLineAndTheNearestName) {
  expect_body_fault("yuong = 1", 5, "unknown key 'yuong'; the nearest is 'young'");
  expect_body_fault("surface = 'rebuild'", 5, "the nearest is 'rebuilt'");
  expect_body_fault("[[obstacle]]", 5, "the nearest is 'obstacles'");
  expect_body_fault("[materials.a]\npreset = 'ruber'", 6, "the nearest is 'rubber'");
  expect_fault("[[bodies]]\nspacing = 1\nmaterial = 'ruber'", 3, "the nearest is 'rubber'");
  expect_body_fault("gravity = [0, 0, 0]", 5, "must come before any table");
  expect_body_fault("pins = { min = [0, 0, 0], max = [1, 1, 1] }", 5, "a list of tables");
  EXPECT_EQ(fault_of("duration = 1"), "scene.toml: the scene has no [[bodies]]");
}

TEST_P(SoftSceneFile, DefaultsNoElasticConstant) {
  const std::string start = "\n[[bodies]]\nspacing = 1\n";
  expect_fault(start + "poisson = 0.3\ndensity = 1", 2, "needs the key young");
  expect_fault(start + "young = 1\ndensity = 1", 2, "needs the key poisson");
  expect_fault(start + "young = 1\npoisson = 0.3", 2, "needs the key density");
  expect_body_fault("[materials.a]\nyoung = 1", 5, "a material needs the key poisson");
}

TEST_P(SoftSceneFile, PutsBadValuesToTheirLines) {
  expect_body_fault("\npoisson = 0.5", 6, "poisson");
  expect_body_fault("drag = -1", 5, "drag");
  expect_body_fault("young = '5e7'", 5, "young must be a number");
  expect_body_fault("color = [255, 0, 0]", 5, "from 0 to 1");
  expect_body_fault("color = '#12345g'", 5, "from 0 to 1");
  expect_body_fault("scale = 0", 5, "scale");
  expect_body_fault("mesh = 'a.obj'", 5, "give shape or mesh, not both");
  expect_body_fault("forces = [{ min = [0, 0, 0], force = [1, 0, 0] }]", 5, "needs the key max");
  expect_body_fault("[[bodies.pins]]\nmin = [0, 1, 0]\nmax = [1, 0, 1]", 7, "along y");
  expect_body_fault("[camera]\nsamples = 1\nfov = 0", 7, "field of view");
  expect_body_fault(fmt::format("name = 'a'\n{}name = 'a'", block), 10, "already named 'a'");
  expect_fault(fmt::format("\nfps = 0\n{}", block), 2, "fps");
}

TEST_P(SoftSceneFile, PutsFaultsThatSamplingFindsToTheirLines) {
  expect_body_fault(
      "pins = [\n{ min = [-1, -1, -1], max = [0, 1, 1] },\n{ min = [5, 5, 5], max = [6, 6, 6] }]",
      7, "body 0");
  expect_body_fault("scale = 1e-3", 3, "spacing");
}

}  // namespace
}  // namespace trilume::softbody
