#include "spatial/build/crowded_cells.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/device_test.h"

namespace trilume {
namespace {

class CrowdedCells : public DeviceTest {
 protected:
  /// Orders points that all share one code.
  std::vector<std::uint32_t> order_of(const std::vector<Vec3f>& points) {
    std::vector<std::uint32_t> rows(points.size());
    std::iota(rows.begin(), rows.end(), 0U);
    Buffer<std::uint32_t> items = upload(rows);
    const Buffer<Vec3f> on_device = upload(points);
    const Buffer<std::uint64_t> codes = upload(std::vector<std::uint64_t>(points.size()));
    order_crowded_cells(context(), on_device, codes, items);
    return download(items);
  }
};
TRILUME_ON_EACH_DEVICE(CrowdedCells);

// Along one axis, Morton order is the order of the coordinate.
TEST_P(CrowdedCells, OutliersAtEveryScaleLeaveTheRestInOrder) {
  std::vector<Vec3f> points;
  for (int i = -500; i < 500; ++i) points.push_back({3, static_cast<float>(i) * 1e-9f, -2});
  for (const float far : {1.0f, -1e7f, 1e18f}) points.push_back({3, far, -2});
  std::ranges::shuffle(points, std::mt19937(1));
  EXPECT_TRUE(std::ranges::is_sorted(order_of(points), {},
                                     [&](std::uint32_t row) { return points[row].y; }));
}

TEST_P(CrowdedCells, PointsThatCannotBeToldApartKeepTheirOrder) {
  std::vector<Vec3f> points(100);
  for (std::size_t i = 0; i < points.size(); i += 2) points[i].x = 1e-45f;
  const std::vector<std::uint32_t> order = order_of(points);
  EXPECT_EQ(std::ranges::adjacent_find(order, std::greater_equal()), order.end());
}

}  // namespace
}  // namespace trilume
