#include "trilume/mesh/measure.h"

#include <numbers>

#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using Measure = DeviceTest;

Shape separate_triangles(const Shape& shape) {
  Shape soup;
  for (const Vec3i triangle : shape.triangles) {
    const int first = static_cast<int>(soup.positions.size());
    for (int c = 0; c < 3; ++c) soup.positions.push_back(shape.positions[triangle[c]]);
    soup.triangles.push_back({first, first + 1, first + 2});
  }
  return soup;
}

TEST_P(Measure, BoundsIncludeUnusedPositionsAndTheOrigin) {
  Shape shape = cube();
  shape.positions.push_back({0, 7, -3});
  Mesh mesh = shape.on(context());
  mesh.origin = {1e9, 0, 0};
  EXPECT_EQ(bounds(context(), mesh), (Box3d{{1e9 - 1, -1, -3}, {1e9 + 1, 7, 1}}));
  EXPECT_TRUE(bounds(context(), Mesh{}).empty());
  EXPECT_EQ(triangle_bounds(context(), mesh), (Box3d{{1e9 - 1, -1, -1}, {1e9 + 1, 1, 1}}));
  EXPECT_TRUE(triangle_bounds(context(), Mesh{}).empty());
}

TEST_P(Measure, AreaOfACubeAtAnyScale) {
  for (const float scale : {1.0f, 0x1p-100f, 0x1p100f}) {
    Shape shape = cube();
    for (Vec3f& p : shape.positions) p = p * scale;
    EXPECT_EQ(area(context(), shape.on(context())), 24.0 * scale * scale);
  }
}

TEST_P(Measure, AreaOfASphere) {
  EXPECT_NEAR(area(context(), sphere(300).on(context())), 4 * std::numbers::pi, 5e-4);
}

TEST_P(Measure, ClosedSurfaces) {
  EXPECT_TRUE(is_closed(context(), sphere(40).on(context())));
  EXPECT_TRUE(is_closed(context(), separate_triangles(sphere(40)).on(context())));
  Shape shape = cube();
  std::swap(shape.triangles[3].x, shape.triangles[3].y);
  shape.triangles.push_back({0, 0, 7});
  EXPECT_TRUE(is_closed(context(), shape.on(context())));
}

TEST_P(Measure, OpenSurfaces) {
  EXPECT_FALSE(is_closed(context(), Mesh{}));
  for (int missing = 0; missing < 12; ++missing) {
    Shape shape = cube();
    shape.triangles.erase(shape.triangles.begin() + missing);
    EXPECT_FALSE(is_closed(context(), shape.on(context())));
  }
  Shape cracked = separate_triangles(cube());
  cracked.positions[5].x = std::nextafter(cracked.positions[5].x, 0.0f);
  EXPECT_FALSE(is_closed(context(), cracked.on(context())));
}

TEST_P(Measure, ABadMeshIsRefusedWithItsFirstBadRow) {
  Shape shape = cube();
  shape.triangles[9].z = -1;
  shape.triangles[4].y = 8;
  EXPECT_THAT([&] { area(context(), shape.on(context())); },
              throws<ArgumentError>("area: row 4 of triangles has the index 8, but there are 8"));
  shape.positions[6].y = NAN;
  EXPECT_THAT([&] { make_mesh(context(), host_view(shape.positions), host_view(shape.triangles)); },
              throws<ArgumentError>("row 6 of positions is not finite"));
}

TEST_P(Measure, ValidationCoversEveryArray) {
  const auto refuses = [&](const auto& change, const std::string& message) {
    Mesh mesh = cube().on(context());
    change(mesh);
    EXPECT_THAT([&] { validate(context(), mesh); }, throws<ArgumentError>(message));
  };
  refuses([&](Mesh& m) { m.colors = upload<Vec3f>({{}}); }, "colors has 1 rows");
  refuses([&](Mesh& m) { m.uv_triangles = upload(cube().triangles); }, "there are 0 uvs");
  refuses([&](Mesh& m) { m.segments = upload<Vec2i>({{0, 1}, {2, 9}}); }, "row 1 of segments");
  refuses([&](Mesh& m) { m.parts = {{.material = 0}}; }, "there are 0 materials");
  refuses([&](Mesh& m) { m.parts = {{}, {.first_triangle = 13}}; }, "start at triangle 13");
}

TRILUME_ON_EACH_DEVICE(Measure);

}  // namespace
}  // namespace trilume
