#include "trilume/mesh/shapes.h"

#include <numbers>

#include "trilume/mesh/check.h"
#include "trilume/mesh/measure.h"

#include "support/device_test.h"

namespace trilume {
namespace {

using std::numbers::pi;

class Shapes : public DeviceTest {
 protected:
  /// A positive volume shows that the triangles face outward.
  void expect_solid(const Mesh& mesh, double volume, double tolerance) {
    EXPECT_EQ(check(context(), mesh), MeshCheck{});
    const std::vector<Vec3f> points = download(mesh.positions);
    double sum = 0;
    for (const auto& [a, b, c] : download(mesh.triangles))
      sum +=
          dot(cast<double>(points[a]), cross(cast<double>(points[b]), cast<double>(points[c]))) / 6;
    EXPECT_NEAR(sum, volume, tolerance * volume);
  }
};
TRILUME_ON_EACH_DEVICE(Shapes);

TEST_P(Shapes, AreClosedAndHaveTheirVolumes) {
  expect_solid(make_box(context(), {1, 2, 3}), 6, 1e-6);
  expect_solid(make_sphere(context(), 2, 256), 32 * pi / 3, 1e-3);
  expect_solid(make_icosphere(context(), 2, 5), 32 * pi / 3, 1e-3);
  expect_solid(make_cylinder(context(), 2, 3, 256), 12 * pi, 1e-3);
  expect_solid(make_cone(context(), 2, 3, 0, 256), 4 * pi, 1e-3);
  expect_solid(make_cone(context(), 2, 3, 1, 256), 7 * pi, 1e-3);
  expect_solid(make_torus(context(), 3, 1, 256, 256), 6 * pi * pi, 1e-3);
  expect_solid(revolve(context(), {{1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 0}}, 256), 3 * pi, 1e-3);
  EXPECT_EQ(make_sphere(context(), 1, 25, 21).triangles.size(), 1000);
  EXPECT_EQ(bounds(context(), make_cylinder(context(), 2, 3)),
            (Box3d{{-2, -1.5, -2}, {2, 1.5, 2}}));
}

TEST_P(Shapes, ExtrudeConcavePolygonsThatRunEitherWay) {
  Outline letter{{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}};
  expect_solid(extrude(context(), letter, 4), 12, 1e-6);
  std::ranges::reverse(letter);
  expect_solid(extrude(context(), letter, 4, 0.5), 7, 1e-6);
  expect_solid(extrude(context(), letter, 4, 0), 4, 1e-6);
}

TEST_P(Shapes, RefuseWhatIsNoShape) {
  EXPECT_THAT([&] { make_box(context(), {1, 0, 1}); },
              throws<ArgumentError>("box: size must be above 0"));
  EXPECT_THAT([&] { make_sphere(context(), 1, 2); },
              throws<ArgumentError>("segments must be from 3"));
  EXPECT_THAT([&] { revolve(context(), {{0, 0}, {-1, 1}, {1, 2}}); },
              throws<ArgumentError>("negative radius -1"));
  EXPECT_THAT([&] { extrude(context(), {{0, 0}, {2, 1}, {2, 0}, {0, 2}}, 1); },
              throws<ArgumentError>("crosses itself"));
}

}  // namespace
}  // namespace trilume
