#include "trilume/softbody/film.h"

#include "trilume/mesh/shapes.h"
#include "trilume/mesh/transform.h"

#include "softbody/film/stage.h"
#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume::softbody {
namespace {

constexpr int width = 64;
constexpr int height = 48;
constexpr Vec3i background{240, 241, 243};

class Films : public DeviceTest {
 protected:
  std::shared_ptr<const Mesh> cube_at(Vec3d center) {
    Mesh mesh = make_box(context(), {1, 1, 1});
    transform(context(), Matrix4::translation(center), mesh);
    return std::make_shared<const Mesh>(std::move(mesh));
  }
  Body body_at(Vec3d center) {
    return {.mesh = cube_at(center), .spacing = 0.25, .material = {.young = 1e4}};
  }
  Film film_of(const Simulation& simulation) {
    return {context(), simulation, {.camera = {.width = width, .height = height}, .samples = 2}};
  }

  /// The colour at the pixel that a point falls on, or -1 outside the picture.
  Vec3i color_at(const Film& film, const Image<std::uint8_t>& picture, Vec3d point) {
    const Camera& camera = film.camera();
    const Vec3d p = transform_point(camera.world_to_camera, point);
    const Index x = std::lround(camera.fx * p.x / p.z + camera.cx);
    const Index y = std::lround(camera.fy * p.y / p.z + camera.cy);
    if (x < 0 || x >= width || y < 0 || y >= height) return {-1, -1, -1};
    const auto rgb = download(picture.values().subview(3 * (y * width + x), 3));
    return {rgb[0], rgb[1], rgb[2]};
  }
};
TRILUME_ON_EACH_DEVICE(Films);

TEST_P(Films, ASurfaceThatHasLostItsTrianglesIsNoCloud) {
  const World world{.bodies = {body_at({0, 0, 0})}};
  const auto bare = std::make_shared<Mesh>();
  bare->positions = to_device(context(), world.bodies[0].mesh->positions);
  Stage stage(world);
  stage.show(context(), {bare});
  EXPECT_TRUE(stage.scene().bounds().empty());
}

TEST_P(Films, FollowsAFallWithAFixedCamera) {
  World world{.duration = 0.7, .bodies = {body_at({0, 0, 0})}};
  world.bodies[0].color = {0, 0, 1};
  Simulation simulation(context(), world);
  Film film = film_of(simulation);
  const Vec3d end{0, 0, -9.81 * 0.7 * 0.7 / 2};
  const auto is_blue = [](Vec3i color) { return color.z > color.x + 50; };

  const Image<std::uint8_t> first = film.render(context(), simulation);
  EXPECT_TRUE(is_blue(color_at(film, first, {})));
  EXPECT_EQ(color_at(film, first, end), background);

  simulation.advance_to(context(), 0.7);
  const Image<std::uint8_t> last = film.render(context(), simulation);
  EXPECT_EQ(color_at(film, last, {}), background);
  EXPECT_TRUE(is_blue(color_at(film, last, end)));
}

TEST_P(Films, GivesAfterARefitWhatANewFilmGives) {
  World world{.ground = Ground{}, .bodies = {body_at({0, 0, 2})}};
  world.bodies[0].spin = {200, 100, 0};
  world.obstacles = {{.mesh = std::make_shared<const Mesh>(make_icosphere(context(), 0.3, 1))}};
  Simulation simulation(context(), world);
  Film film = film_of(simulation);
  const auto first = download(film.render(context(), simulation).values());
  simulation.advance_to(context(), 0.2);
  const auto refitted = download(film.render(context(), simulation).values());
  EXPECT_NE(refitted, first);
  EXPECT_EQ(refitted, download(film_of(simulation).render(context(), simulation).values()));
}

TEST_P(Films, CastsShadowsOnTheGroundAndNotJustUnderTheBody) {
  const auto shade_on_ground = [&](std::optional<Ground> ground) {
    Simulation simulation(context(), {.ground = ground, .bodies = {body_at({0, 0, 1})}});
    Film film(context(), simulation,
              {.camera = {width, height, Vec3d{0, -8, 1}, Vec3d{0, 0, 0.5}}, .samples = 8});
    return background.x - color_at(film, film.render(context(), simulation), {0, 0, 0.1}).x;
  };
  EXPECT_GT(shade_on_ground(Ground{.height = 0.1}), 5);
  EXPECT_EQ(shade_on_ground(Ground{.height = -50}), 0);
  EXPECT_EQ(shade_on_ground(std::nullopt), 0);
}

TEST_P(Films, ColoursBodiesApartAndObstaclesGrey) {
  World world{.gravity = {}, .bodies = {body_at({-2, 0, 0}), body_at({0, 0, 0})}};
  world.bodies[1].surface = Surface::rebuilt;
  world.obstacles = {{.mesh = cube_at({2, 0, 0})}};
  Simulation simulation(context(), world);
  Film film = film_of(simulation);
  for (int frame = 0; frame < 2; ++frame) {
    const Image<std::uint8_t> picture = film.render(context(), simulation);
    const auto redness = [&](double x) {
      const Vec3i color = color_at(film, picture, {x, -0.5, 0});
      EXPECT_NE(color, background);
      return color.x - color.z;
    };
    EXPECT_GT(redness(-2), 50);
    EXPECT_LT(redness(0), -50);
    EXPECT_NEAR(redness(2), 0, 20);
  }
}

TEST_P(Films, GivesASurfaceWithoutUvsTheMeanOfTheTexture) {
  const ScratchFolder folder;
  const auto picture_of = [&](Body body) {
    Simulation simulation(context(), {.bodies = {std::move(body)}});
    return download(film_of(simulation).render(context(), simulation).values());
  };
  Mesh mesh = make_box(context(), {1, 1, 1});
  mesh.uvs = upload(std::vector<Vec2f>{{0, 0}, {1, 0}, {0, 1}});
  mesh.uv_triangles = upload(std::vector<Vec3i>(12, {0, 1, 2}));
  mesh.materials = {{.defined = true,
                     .color = {1, 1, 1},
                     .texture = folder.write("a.ppm", "P3 2 1 255 0 255 0 0 0 255\n")}};
  mesh.parts = {{.material = 0}};
  Body body = body_at({});
  body.mesh = std::make_shared<const Mesh>(std::move(mesh));
  for (const Surface kind : {Surface::rebuilt, Surface::surfels}) {
    body.surface = kind;
    Body painted = body;
    // Half of full light is 188 in sRGB.
    painted.color = {0, 188 / 255.0f, 188 / 255.0f};
    const auto expected = picture_of(painted);
    const auto found = picture_of(body);
    for (std::size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(found[i], expected[i], 1);
  }
}

TEST_P(Films, LeavesRoomForAPushAndARebound) {
  const auto shows = [&](const Body& body, Vec3d point) {
    Simulation simulation(context(), {.ground = Ground{.friction = 0}, .bodies = {body}});
    Film film = film_of(simulation);
    return color_at(film, film.render(context(), simulation), point).x >= 0;
  };
  const Body resting = body_at({0, 0, 0.5});
  Body pushed = resting;
  // At 5 m/s^2, it slides 2.5 m in the second.
  pushed.forces = {{.force = {5 * resting.material.density, 0, 0}}};
  EXPECT_TRUE(shows(pushed, {3, 0, 0.5}));
  EXPECT_FALSE(shows(resting, {3, 0, 0.5}));

  Body thrown = resting;
  // With half of its energy, it would rise 2.5 m.
  thrown.velocity = {0, 0, -10};
  EXPECT_TRUE(shows(thrown, {0, 0, 3.5}));
  EXPECT_FALSE(shows(resting, {0, 0, 3.5}));
}

TEST_P(Films, RefusesWhatItCannotDraw) {
  const Simulation simulation(context(), {.bodies = {body_at({})}});
  EXPECT_THAT([&] { Film(context(), simulation, {.samples = 0}); },
              throws<ArgumentError>("samples must be from 1"));
  EXPECT_THAT([&] { film_of(simulation).render(context(), {cube_at({}), cube_at({})}); },
              throws<ArgumentError>("2 surfaces"));
}

}  // namespace
}  // namespace trilume::softbody
