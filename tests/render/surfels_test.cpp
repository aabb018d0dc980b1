#include "trilume/render/surfels.h"

#include <algorithm>

#include "trilume/spatial/raycast.h"

#include "core/math/random.h"
#include "support/device_test.h"

namespace trilume {
namespace {

class Surfels : public DeviceTest {
 protected:
  Mesh cloud_of(const std::vector<Vec3f>& points) {
    Mesh cloud;
    cloud.positions = upload(points);
    return cloud;
  }
};

std::vector<Vec3f> random_directions(int count, std::uint64_t seed) {
  std::vector<Vec3f> directions(count);
  for (int i = 0; i < count; ++i) {
    Random random(seed, 0, i);
    const Vec2<double> pair = random.gaussian_pair();
    directions[i] = cast<float>(normalized(Vec3d{pair.x, pair.y, random.gaussian_pair().x}));
  }
  return directions;
}

TEST_P(Surfels, CoverASphereWhoseDensityVaries) {
  std::vector<Vec3f> points = random_directions(4000, 1);
  for (Vec3f& point : points) point = normalized(point + Vec3f{0, 0, 0.6f});
  Mesh discs = make_surfels(context(), cloud_of(points));
  const auto normals = download(discs.normals);
  for (std::size_t i = 0; i < points.size(); ++i)
    ASSERT_GT(std::abs(dot(normals[i], points[i])), 0.98f) << i;

  const std::vector<Vec3f> directions = random_directions(4000, 2);
  const Hits hits = raycast(context(), Scene(context(), std::move(discs)),
                            Rays{upload(std::vector<Vec3f>(4000)), upload(directions)});
  const auto is_on_sphere = [](float t) { return std::abs(t - 1) < 0.04f; };
  EXPECT_GT(std::ranges::count_if(download(hits.t), is_on_sphere), 3980);
}

TEST_P(Surfels, KeepColoursNormalsAndAGivenRadius) {
  const std::vector<Vec3f> points{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, 0}};
  const std::vector<Vec3f> colors{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}};
  Mesh cloud = cloud_of(points);
  cloud.colors = upload(colors);
  cloud.normals = upload<Vec3f>({{0, 3, 4}, {0, 0, 0}, {NAN, 0, 0}, {1, 0, 0}});
  cloud.origin = {1e7, 0, 0};
  const Mesh discs = make_surfels(context(), cloud, {.radius = 0.5});
  validate(context(), discs);
  EXPECT_EQ(discs.origin, cloud.origin);
  const auto positions = download(discs.positions);
  const auto triangles = download(discs.triangles);
  const auto disc_colors = download(discs.colors);
  ASSERT_EQ(triangles.size(), 4 * triangles_per_surfel);
  std::vector<Vec3f> areas(4);
  for (int t = 0; t < std::ssize(triangles); ++t) {
    const auto [a, b, c] = triangles[t];
    const int point = t / triangles_per_surfel;
    areas[point] += cross(positions[b] - positions[a], positions[c] - positions[a]) / 2;
    EXPECT_EQ(disc_colors[b], colors[point]);
    EXPECT_NEAR(length(positions[c] - points[point]), point < 3 ? 0.5 : 0, 1e-6);
  }
  const float hexagon = 1.5f * std::sqrt(3.0f) * 0.25f;
  EXPECT_LT(length(areas[0] - Vec3f{0, 0.6f, 0.8f} * hexagon), 1e-5);
  EXPECT_NEAR(std::abs(areas[1].z), hexagon, 1e-5);
  EXPECT_NEAR(std::abs(areas[2].z), hexagon, 1e-5);
}

TEST_P(Surfels, StrayPointsStaySmallAtAnyScale) {
  for (const float step : {1e-24f, 1.0f, 1e24f}) {
    std::vector<Vec3f> points{Vec3f{5, 5, 50} * step, Vec3f{5, 25, 60} * step,
                              Vec3f{5, -9, 70} * step, Vec3f{5, 0, 80} * step};
    for (int i = 0; i < 400; ++i) points.push_back(cast<float>(Vec3i{i % 20, i / 20, 0}) * step);
    const auto corners = download(make_surfels(context(), cloud_of(points)).positions);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const float radius = length((corners[6 * i] - points[i]) / step);
      ASSERT_TRUE(radius > 0.8f && radius < 3.5f) << i << ": " << radius;
    }
  }
}

TEST_P(Surfels, RefuseWhatCannotBeDrawn) {
  const Mesh repeated = cloud_of({{1, 2, 3}, {1, 2, 3}});
  EXPECT_THAT([&] { make_surfels(context(), repeated); }, throws<ArgumentError>("in one place"));
  EXPECT_THAT([&] { make_surfels(context(), repeated, {.radius = NAN}); },
              throws<ArgumentError>("the radius must be positive"));
  const Mesh broken = cloud_of({{0, 0, 0}, {0, INFINITY, 0}});
  EXPECT_THAT([&] { make_surfels(context(), broken); },
              throws<ArgumentError>("surfels: row 1 of positions is not finite"));
  EXPECT_TRUE(make_surfels(context(), Mesh{}).triangles.empty());
}

TRILUME_ON_EACH_DEVICE(Surfels);

}  // namespace
}  // namespace trilume
