// The measures of many instances, against those of every placed point and triangle.

#include <random>

#include "trilume/model/model.h"
#include "trilume/spatial/models.h"

#include "pipeline/models/placed_shapes.h"
#include "spatial/extent.h"
#include "spatial/sample/placed_area.h"

namespace trilume {
namespace {

class InstanceMeasures : public DeviceTest {
 protected:
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  Vec3d vector_between(double low, double high) {
    return {between(low, high), between(low, high), between(low, high)};
  }
  Matrix4 turn() { return Matrix4::rotation(vector_between(-180, 180)); }

 private:
  std::mt19937 random_{5};
};

TEST_P(InstanceMeasures, AHeapOfTurnedInstancesHasItsExactBoxAndReach) {
  // The box of nearly every instance reaches past the whole heap, so none can be skipped.
  PlacedShapes heap{{sphere(24), random_triangles(1000, 0.1f, 3)}};
  for (int i = 0; i < 1200; ++i)
    heap.placements.push_back({i % 2, Matrix4::translation(vector_between(0, 0.01)) * turn()});
  for (const bool with_triangles : {true, false}) {
    if (!with_triangles)
      std::erase_if(heap.placements, [](const Instance& one) { return one.mesh == 1; });
    Box3d box;
    double reach = 0;
    const Vec3d center{0.02, 0, -0.01};
    for (const auto& [mesh, matrix] : heap.placements) {
      for (const Vec3f position : heap.shapes[mesh].positions) {
        const Vec3d point = transform_point(matrix, cast<double>(position));
        box = merged(box, point);
        reach = std::max(reach, length(point - center));
      }
    }
    const Model model = heap.model(context());
    const Scene scene(context(), model);
    for (const Box3d& found : {bounds(context(), model), scene.bounds()})
      EXPECT_LT(length(found.min - box.min) + length(found.max - box.max), 1e-13);
    EXPECT_NEAR(reach_from(context(), scene, center), reach, 1e-13);
  }
}

TEST_P(InstanceMeasures, AreaFollowsAnyLinearMap) {
  const std::array shapes{random_triangles(5000, 0.1f, 4), cube(), Shape{{Vec3f{}}}};
  SceneParts parts;
  for (const Shape& shape : shapes)
    parts.meshes.push_back(std::make_shared<Mesh>(shape.on(context())));
  const Matrix4 shear = Matrix4::scaling({1, 2, 3}) * turn();
  const Matrix4 flattening = Matrix4::scaling({1, 0, 1}) * turn();
  double wanted = 0;
  for (int i = 0; i < 140; ++i) {
    const std::array stretches{Matrix4{},
                               Matrix4::scaling({-1, 2, 3}),
                               Matrix4::scaling(vector_between(0.5, 2)),
                               Matrix4::scaling(vector_between(0.5, 2)) * turn(),
                               shear,
                               flattening,
                               Matrix4::scaling({0, 0, 0})};
    const Matrix4 matrix =
        turn() * Matrix4::scaling(Vec3d{1, 1, 1} * between(0.1, 9)) * stretches[i % 7];
    for (std::int32_t mesh = 0; mesh < std::ssize(shapes); ++mesh) {
      parts.instances.push_back({mesh, matrix});
      for (const Vec3i triangle : shapes[mesh].triangles) {
        const auto corner = [&](int c) {
          return transform_point(matrix, cast<double>(shapes[mesh].positions[triangle[c]]));
        };
        wanted += length(cross(corner(1) - corner(0), corner(2) - corner(0))) / 2;
      }
    }
  }
  EXPECT_NEAR(placed_area(context(), parts) / wanted, 1, 1e-11);
}

TRILUME_ON_EACH_DEVICE(InstanceMeasures);

}  // namespace
}  // namespace trilume
