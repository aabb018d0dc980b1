#include <random>

#include "trilume/mesh/shapes.h"
#include "trilume/render/camera.h"
#include "trilume/render/render.h"
#include "trilume/render/surfels.h"
#include "trilume/spatial/distance.h"
#include "trilume/spatial/raycast.h"

#include "support/device_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

class CloudScenes : public DeviceTest {
 protected:
  Mesh cloud_of(const std::vector<Vec3f>& points) {
    Mesh cloud;
    cloud.positions = upload(points);
    return cloud;
  }

  static std::vector<Vec3f> sheet_at(float z) {
    std::vector<Vec3f> points;
    for (int y = -10; y <= 10; ++y) {
      for (int x = -10; x <= 10; ++x)
        points.push_back(Vec3f{0, 0, z} + cast<float>(Vec3i{x, y, 0}));
    }
    return points;
  }

  float depth_below(const Scene& scene) {
    const Buffer<Vec3f> origins = upload(std::vector<Vec3f>{{0.4f, 0.3f, 9}});
    const Buffer<Vec3f> directions = upload(std::vector<Vec3f>{{0, 0, -1}});
    return download(raycast(context(), scene, Rays{origins, directions}).t).at(0);
  }
};
TRILUME_ON_EACH_DEVICE(CloudScenes);

TEST_P(CloudScenes, ADistanceIsToTheNearestPoint) {
  std::mt19937 random(5);
  std::normal_distribution<float> normal;
  std::vector<Vec3f> points(3000);
  std::vector<Vec3f> queries(200);
  for (auto* rows : {&points, &queries}) {
    for (Vec3f& row : *rows) row = {normal(random), normal(random), normal(random)};
  }
  points.push_back({1e7f, 1e7f, 1e7f});
  const Scene scene(context(), cloud_of(points));
  const Buffer<Vec3f> on_device = upload(queries);
  const Distances found = distance(context(), scene, on_device.view());
  const std::vector<float> distances = download(found.distance);
  const std::vector<std::int32_t> rows = download(found.triangle);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const auto away = [&](Vec3f point) {
      return length(cast<double>(point) - cast<double>(queries[i]));
    };
    const auto nearest = std::ranges::min_element(points, {}, away);
    ASSERT_EQ(rows[i], nearest - points.begin());
    ASSERT_FLOAT_EQ(distances[i], static_cast<float>(away(*nearest)));
  }
}

TEST_P(CloudScenes, APictureIsThatOfItsSurfels) {
  const Scene cloud(context(), cloud_of(sheet_at(0)));
  const Scene discs(context(), make_surfels(context(), *cloud.meshes()[0]));
  const auto picture_of = [&](const Scene& scene) {
    const Camera camera = make_camera(context(), scene, {.width = 24, .height = 16});
    const Rendering drawn = render(context(), scene, camera, {.depth = true});
    EXPECT_THAT(blank_views(context(), drawn, {}), ElementsAre());
    return std::pair{download(drawn.color.values()), download(drawn.depth.values())};
  };
  EXPECT_EQ(picture_of(cloud), picture_of(discs));
}

TEST_P(CloudScenes, RaysHitDiscsThatFollowTheScene) {
  const auto cloud = std::make_shared<Mesh>(cloud_of(sheet_at(0)));
  Scene scene(context(), {cloud});
  EXPECT_THAT(depth_below(scene), FloatNear(9, 1e-5f));
  const Buffer<Vec3f> raised = upload(sheet_at(2));
  scene.refit(context(), *cloud, raised.view());
  EXPECT_THAT(depth_below(scene), FloatNear(7, 1e-5f));
  scene.set_transforms(context(), {Matrix4::translation({0, 0, 3})});
  EXPECT_THAT(depth_below(scene), FloatNear(4, 1e-5f));
}

TEST_P(CloudScenes, WhatHasNoAnswerIsRefused) {
  const Scene point(context(), cloud_of({{0, 0, 1}}));
  const Buffer<Vec3f> query = upload(std::vector<Vec3f>{{0, 0, 3}});
  EXPECT_THAT(download(distance(context(), point, query.view()).distance), ElementsAre(2));
  EXPECT_THAT([&] { contains(context(), point, query.view()); },
              throws<ArgumentError>("a point cloud has no inside"));
  EXPECT_THAT([&] { depth_below(point); }, throws<ArgumentError>("a single point has no size"));
}

TEST_P(CloudScenes, ACloudLeavesTheSignsOfASolidAlone) {
  const Scene scene(context(), {std::make_shared<Mesh>(cloud_of(sheet_at(0))),
                                std::make_shared<Mesh>(make_box(context(), {3, 3, 3}))});
  const Buffer<Vec3f> queries = upload(std::vector<Vec3f>{{0, 0, 0.25f}, {5, 0, 0.25f}});
  for (const SignRule rule :
       {SignRule::automatic, SignRule::shells, SignRule::winding, SignRule::visibility}) {
    EXPECT_THAT(
        download(
            distance(context(), scene, queries.view(), {.is_signed = true, .sign = rule}).distance),
        ElementsAre(-0.25f, 0.25f));
  }
}

TEST_P(CloudScenes, LinesAreNamed) {
  std::vector<std::string> said;
  context().on_warning([&](const std::string& message) { said.push_back(message); });
  Mesh line = cloud_of({{0, 0, 0}, {1, 0, 0}});
  line.segments = upload(std::vector<Vec2i>{{0, 1}});
  const Scene scene(context(), std::move(line));
  EXPECT_THAT(said, ElementsAre(HasSubstr("mesh 0 has only lines")));
}

}  // namespace
}  // namespace trilume
