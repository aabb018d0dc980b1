#include "trilume/spatial/batched.h"

#include <gmock/gmock.h>

#include "spatial/queries.h"
#include "support/device_test.h"

namespace trilume {
namespace {

/// On one thread of the CPU, a few thousand rows are more than one batch.
class Batched : public testing::Test {
 protected:
  static constexpr int count = 9000;

  Batched() {
    context.on_progress([this](const Progress& progress) {
      stages.emplace_back(progress.stage);
      return true;
    });
  }

  Context context{ContextOptions{.threads = 1}};
  Scene scene = make_scene(context, cube());
  std::vector<Vec3f> points = random_points(count);
  std::vector<std::string> stages;
};

TEST_F(Batched, RaysFromTheMiddleOfACubeReachItsFaces) {
  const std::vector<Vec3f> origins(count);
  const Rays rays{.origins = host_view(origins), .directions = host_view(points)};
  std::vector<float> t(count);
  std::vector<std::uint8_t> hit(count);
  std::vector<std::int32_t> crossings(count);
  raycast_batched(context, scene, rays, {.t = host_view(t)});
  raycast_any_batched(context, scene, rays, host_view(hit));
  raycast_count_batched(context, scene, rays, host_view(crossings));
  for (int i = 0; i < count; ++i) ASSERT_NEAR(t[i] * max_component(absolute(points[i])), 1, 1e-5);
  EXPECT_THAT(hit, testing::Each(1));
  EXPECT_THAT(crossings, testing::Each(1));
  EXPECT_EQ(stages, std::vector<std::string>(6, "casting"));

  t.pop_back();
  EXPECT_THAT([&] { raycast_batched(context, scene, rays, {.t = host_view(t)}); },
              throws<ArgumentError>("t has 8999 rows, but origins has 9000"));
}

TEST_F(Batched, PointsGetTheSignsOfACube) {
  std::vector<float> found(count);
  std::vector<std::uint8_t> inside(count);
  distance_batched<float>(context, scene, host_view(points), {.is_signed = true},
                          {.distance = host_view(found)});
  contains_batched<float>(context, scene, host_view(points), SignRule::automatic,
                          host_view(inside));
  for (int i = 0; i < count; ++i) {
    const bool is_inside = max_component(absolute(points[i])) < 1;
    ASSERT_EQ(found[i] < 0, is_inside);
    ASSERT_EQ(inside[i] != 0, is_inside);
  }
  EXPECT_EQ(stages, std::vector<std::string>(4, "measuring"));
}

}  // namespace
}  // namespace trilume
