#include <algorithm>

#include "trilume/render/orbit.h"
#include "trilume/render/render.h"

#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

class Views : public DeviceTest {
 protected:
  /// Returns the eyes of cameras that orbit a cube at the origin, at a distance of 1.
  std::vector<Vec3d> eyes(OrbitOptions options, const CameraOptions& camera = {}) {
    if (!camera.eye) options.distance = 1;
    std::vector<Vec3d> result;
    const Scene scene(context(), cube().on(context()));
    for (const Camera& made : make_cameras(context(), scene, camera, options))
      result.push_back(made.eye());
    return result;
  }
};

TEST_P(Views, EveryViewFramesTheSceneAndStandsUpright) {
  const Shape shape = random_triangles(50, 0.3f, 1);
  const Matrix4 place = Matrix4::translation({5e6, 0, 7}) * Matrix4::scaling({3, -1, 2});
  const Scene scene(context(), {std::make_shared<Mesh>(shape.on(context()))}, {{0, place}});
  for (const Orbit orbit : {Orbit::scattered, Orbit::turntable}) {
    double farthest = 0;
    for (const Camera& camera :
         make_cameras(context(), scene, {.width = 100, .height = 300}, {orbit, 100})) {
      EXPECT_NEAR(camera.world_to_camera.rows[0][2], 0, 1e-12);
      EXPECT_LT(camera.world_to_camera.rows[1][2], 0);
      for (const Vec3f p : shape.positions) {
        const Vec3d q = transform_point(camera.world_to_camera * place, cast<double>(p));
        ASSERT_GT(q.z, 0);
        farthest = std::max(farthest, camera.fx * std::hypot(q.x, q.y) / q.z / 50);
      }
    }
    EXPECT_NEAR(farthest, 0.95, 0.01);
  }
}

TEST_P(Views, ASeedFixesTheDirectionsAndTheyAreUniformByArea) {
  const std::vector<Vec3d> many = eyes({.views = 800, .seed = 5});
  EXPECT_EQ(eyes({.views = 10, .seed = 5}), std::vector(many.begin(), many.begin() + 10));
  EXPECT_GT(length(eyes({.views = 1, .seed = 6})[0] - many[0]), 0.01);
  for (const Vec3d axis : {Vec3d{0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {0, 0.6, 0.8}}) {
    EXPECT_NEAR(std::ranges::count_if(many, [&](Vec3d eye) { return dot(eye, axis) > 0.5; }), 200,
                10);
  }
  for (const Vec3d eye : eyes({.elevation = Vec2<double>{0, 30}})) EXPECT_NEAR(eye.z, 0.25, 0.25);
}

TEST_P(Views, ATurntableTurnsInEqualSteps) {
  const std::vector<Vec3d> found = eyes({Orbit::turntable, 4}, {.eye = Vec3d{3, 0, 2}});
  const std::vector<Vec3d> expected{{3, 0, 2}, {0, 3, 2}, {-3, 0, 2}, {0, -3, 2}};
  for (int i = 0; i < 4; ++i) EXPECT_LT(length(found[i] - expected[i]), 1e-12);
  EXPECT_NEAR(eyes({Orbit::turntable, 2, 0, Vec2<double>{90, 90}})[1].z, 1, 1e-12);
}

TEST_P(Views, ManyViewsAreEachViewInTurn) {
  const Scene scene(context(), random_triangles(40, 0.6f, 2).on(context()));
  const auto cameras = make_cameras(context(), scene, {.width = 21, .height = 13}, {.views = 3});
  const RenderOptions options{.depth = true, .normals = true, .ids = true, .transparent = true};
  const Rendering all = render_views(context(), scene, cameras, options);
  for (int i = 0; i < 3; ++i) {
    const Rendering one = render(context(), scene, cameras[i], options);
    const auto expect_same = [&](const auto& stack, const auto& image) {
      const Index size = image.values().size();
      ASSERT_EQ(stack.values().size(), 3 * size);
      EXPECT_TRUE(download(stack.values().subview(i * size, size)) == download(image.values()));
    };
    expect_same(all.color, one.color);
    expect_same(all.depth, one.depth);
    expect_same(all.normals, one.normals);
    expect_same(all.ids, one.ids);
  }
  EXPECT_TRUE(render_views(context(), scene, {}).color.empty());
}

TEST_P(Views, ImpossibleViewsAreNamed) {
  EXPECT_THAT([&] { eyes({.views = 0}); }, throws<ArgumentError>("views, not 0"));
  EXPECT_THAT([&] { eyes({.elevation = Vec2<double>{9, 0}}); }, throws<ArgumentError>("elevation"));
  EXPECT_THAT([&] { eyes({}, {.eye = Vec3d{1, 1, 1}}); }, throws<ArgumentError>("own eyes"));
  const Scene scene(context(), cube().on(context()));
  std::vector<Camera> cameras = make_cameras(context(), scene, {}, {.views = 2});
  cameras[1].width = 5;
  EXPECT_THAT([&] { render_views(context(), scene, cameras); },
              throws<ArgumentError>("view 1 is 5x960"));
}

TRILUME_ON_EACH_DEVICE(Views);

}  // namespace
}  // namespace trilume
