#include <algorithm>

#include "core/math/random.h"
#include "core/parallel/parallel.h"
#include "spatial/neighbours_kernels.h"
#include "support/device_test.h"

namespace trilume {
namespace {

class Neighbours : public DeviceTest {};

/// Clumps of very different sizes and places.
std::vector<Vec3f> clumps(int count) {
  std::vector<Vec3f> points;
  for (int i = 0; i < count; ++i) {
    Random random(1, 0, i);
    const Vec3f p{random.uniform_float(), random.uniform_float(), random.uniform_float()};
    points.push_back(i % 3 == 0   ? p * 6 - Vec3f{3, 3, 3}
                     : i % 3 == 1 ? p * 0.01f
                                  : p * 3 + Vec3f{4e4f, -9e3f, 70});
  }
  return points;
}

float squared_distance(Vec3f a, Vec3f b) { return dot(a - b, a - b); }

TEST_P(Neighbours, TheGridVisitsEachPointInRangeOnce) {
  for (const int count : {0, 1, 5, 400}) {
    std::vector<GridPoint> points;
    for (const Vec3f position : clumps(count))
      points.push_back({position, static_cast<std::uint32_t>(points.size())});
    const PointGrid grid(context(), upload(points), 0.7f);
    const std::vector<Vec3f> centers = clumps(count + 20);
    for (const float radius : {0.2f, 0.7f, 3.1f}) {
      std::vector<std::uint8_t> expected;
      for (const Vec3f center : centers) {
        for (const GridPoint& point : points)
          expected.push_back(squared_distance(point.position, center) < radius * radius ? 1 : 0);
      }
      Buffer<std::uint8_t> visits(context(), std::ssize(expected));
      for_each(context(), std::ssize(centers),
               CountGridVisits{grid.view(), upload(centers), radius, visits});
      EXPECT_TRUE(download(visits) == expected) << count << " points, radius " << radius;
    }
  }
}

TEST_P(Neighbours, TheBvhFindsTheNearestDistinctPoints) {
  for (const int count : {1, 9, 17, 530}) {
    const std::vector<Vec3f> distinct = clumps(count);
    std::vector<Vec3f> points = distinct;
    points.insert(points.end(), 40, distinct[0]);
    const PointBvh bvh(context(), upload(points));
    ASSERT_EQ(bvh.size(), count);
    Buffer<NearestPoints> found_lists(context(), count);
    for_each(context(), count, ListNearestPoints{bvh.view(), found_lists});
    const auto lists = download(found_lists);
    const auto rows = download(bvh.rows());
    for (int place = 0; place < count; ++place) {
      const Vec3f center = distinct.at(rows[place]);
      std::vector<float> expected;
      for (const Vec3f point : distinct) {
        if (point != center) expected.push_back(squared_distance(point, center));
      }
      std::ranges::sort(expected);
      expected.resize(std::min(count - 1, 16));
      const NearestPoints& nearest = lists[place];
      std::vector<float> found(nearest.count);
      for (int k = 0; k < nearest.count; ++k)
        found[k] = squared_distance(points[rows[nearest.places[k]]], center);
      ASSERT_EQ(found, expected);
    }
  }
}

TRILUME_ON_EACH_DEVICE(Neighbours);

}  // namespace
}  // namespace trilume
