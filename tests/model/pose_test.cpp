#include "trilume/model/pose.h"

#include <cmath>

#include "trilume/mesh/measure.h"
#include "trilume/model/edit.h"

#include "model/small_models.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using Posing = DeviceTest;

void expect_near(Vec3d got, Vec3d wanted) {
  EXPECT_LT(length(got - wanted), 1e-6) << got.x << " " << got.y << " " << got.z;
}

Model animated(AnimatedProperty property, KeyframeInterpolation interpolation,
               const std::vector<float>& times, const std::vector<float>& values) {
  const AnimationChannel channel{0, property, interpolation,
                                 std::make_shared<std::vector<float>>(times),
                                 std::make_shared<std::vector<float>>(values)};
  return {.nodes = {{}}, .animations = {{.channels = {channel}}}};
}

Vec3d moved_at(Model model, double seconds, Vec3d point = {}) {
  pose(model, seconds);
  return transform_point(world_transforms(model)[0], point);
}

TEST(Keyframes, HoldAtTheEndsAndStepAtTheirOwnTimes) {
  const auto model = [](KeyframeInterpolation interpolation) {
    return animated(AnimatedProperty::translation, interpolation, {0.1f, 0.3f, 1.3f},
                    {1, 0, 0, 3, 0, 0, 3, 8, 0});
  };
  expect_near(moved_at(model(KeyframeInterpolation::linear), -5), {1, 0, 0});
  expect_near(moved_at(model(KeyframeInterpolation::linear), 0.55), {3, 2, 0});
  expect_near(moved_at(model(KeyframeInterpolation::linear), 1e300), {3, 8, 0});
  expect_near(moved_at(model(KeyframeInterpolation::step), 0.29), {1, 0, 0});
  expect_near(moved_at(model(KeyframeInterpolation::step), 0.3), {3, 0, 0});
  EXPECT_FLOAT_EQ(duration(model(KeyframeInterpolation::step).animations[0]), 1.3f);
}

TEST(Keyframes, ASplineGivesBackACubic) {
  // These are x = t^3 and its slope, at t = 1 and t = 3.
  const Model model = animated(AnimatedProperty::translation, KeyframeInterpolation::cubic_spline,
                               {1, 3}, {9, 9, 9, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 9, 9, 9});
  for (const double t : {1.0, 1.5, 2.75}) expect_near(moved_at(model, t), {t * t * t, 0, 0});
}

TEST(Keyframes, RotationsTurnEvenlyByTheShorterWay) {
  const float half = std::sqrt(0.5f);
  const Model model = animated(AnimatedProperty::rotation, KeyframeInterpolation::linear, {0, 3},
                               {0, 0, 0, 1, 0, 0, -half, -half});
  expect_near(moved_at(model, 1, {1, 0, 0}), {std::sqrt(0.75), 0.5, 0});
}

TEST_P(Posing, MorphsAndThenSkinsAndIgnoresTheNodesTransform) {
  Model model = bending_triangle(context());
  model.nodes[0].transform.scale = {7, 7, 7};
  EXPECT_THAT(download(flatten(context(), model).positions),
              ElementsAre(Vec3f{0, 0, 0}, Vec3f{2, 0, 0}, Vec3f{1, 1, 0}));

  // The second joint stands at x = 1, and turns a quarter about z. The tip grows from 2 to 3.
  model.nodes[2].transform.rotation = {0, 0, 1, 1};
  model.meshes[0].morph_weights = {9};
  model.nodes[0].morph_weights = {0.5f};
  const Mesh mesh = flatten(context(), model);
  const std::vector<Vec3f> positions = download(mesh.positions);
  expect_near(cast<double>(positions[0]), {0, 0, 0});
  expect_near(cast<double>(positions[1]), {1, 2, 0});
  expect_near(cast<double>(positions[2]), {0.5, 0.5, 0});
  expect_near(cast<double>(download(mesh.normals)[1]), {-1, 0, 0});
}

TEST_P(Posing, ATransformMovesSkinsAndKeepsTheirFacesOutward) {
  Model model = bending_triangle(context());
  transform(Matrix4::translation({1e7, 0, 0}) * Matrix4::scaling({-0.01, 1, 1}), model);
  const Mesh mesh = flatten(context(), model);
  expect_near(download(file_coordinates(context(), mesh))[1], {1e7 - 0.02, 0, 0});
  EXPECT_THAT(download(mesh.triangles), ElementsAre(Vec3i{0, 2, 1}));
}

TEST_P(Posing, StoresAMeshOnceForEachShape) {
  Model model = bending_triangle(context());
  model.scenes.clear();
  model.nodes.push_back({.mesh = 0, .instances = std::vector<NodeTransform>(6000)});
  model.nodes.push_back({.mesh = 0, .skin = 0});
  const PlacedMeshes placed = place_meshes(context(), model);
  EXPECT_EQ(placed.placements.size(), 6002);
  ASSERT_EQ(placed.meshes.size(), 2);
  EXPECT_EQ(placed.meshes[1], model.meshes[0].mesh);
}

TEST_P(Posing, ScenesThatShareANodeAllMove) {
  Model model = bending_triangle(context());
  model.nodes.push_back({.mesh = 0});
  model.scenes.push_back({.nodes = {3, 1}});
  transform(Matrix4::translation({0, 0, 5}), model);
  for (const std::int32_t scene : {0, 1}) {
    model.scene = scene;
    EXPECT_THAT(download(flatten(context(), model).positions),
                ElementsAre(Vec3f{0, 0, 5}, Vec3f{2, 0, 5}, Vec3f{1, 1, 5}));
  }
}

TEST_P(Posing, NamesWhatIsWrongWithAModel) {
  using Damage = void (*)(Model&);
  const std::vector<std::pair<Damage, std::string>> cases{
      {[](Model& m) { m.nodes[0].mesh = 1; }, "node 0 names mesh 1, but there are 1"},
      {[](Model& m) { m.nodes[0].children = {2}; }, "node 2 has two parents"},
      {[](Model& m) { m.nodes[2].children = {1}; }, "its own ancestor"},
      {[](Model& m) { m.scenes[0].nodes = {0, 0}; }, "has node 0 twice"},
      {[](Model& m) { m.scene = 3; }, "scene 3 does not exist"},
      {[](Model& m) { m.nodes[1].transform.scale.x = NAN; }, "node 1 needs a transform"},
      {[](Model& m) { m.skins[0] = {.joints = {1}, .inverse_bind_matrices = {{}}}; },
       "position 1 of mesh 0"},
      {[](Model& m) { m.meshes[0].mesh = nullptr; }, "mesh 0 is null"},
  };
  for (const auto& [damage, message] : cases) {
    Model model = bending_triangle(context());
    damage(model);
    EXPECT_THAT([&] { validate(context(), model); }, throws<ArgumentError>(message));
    EXPECT_THAT([&] { flatten(context(), model); }, throws<ArgumentError>(message));
  }
}

TEST_P(Posing, ComesBackFromTheHost) {
  Context host;
  Model model = to_device(context(), to_host(context(), bending_triangle(context()), host));
  model.nodes[0].morph_weights = {1};
  EXPECT_EQ(download(flatten(context(), model).positions)[1], (Vec3f{4, 0, 0}));
}

TRILUME_ON_EACH_DEVICE(Posing);

}  // namespace
}  // namespace trilume
