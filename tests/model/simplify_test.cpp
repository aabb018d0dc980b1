#include "trilume/mesh/simplify.h"

#include <cmath>
#include <numbers>

#include "trilume/mesh/measure.h"
#include "trilume/model/edit.h"
#include "trilume/model/pose.h"

#include "mesh/refine.h"
#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using Simplifying = DeviceTest;

TEST_P(Simplifying, ASphereOfLooseFacetsStaysAClosedSphere) {
  const Shape shared = sphere(40);
  Shape loose;
  for (const Vec3i corners : shared.triangles) {
    const auto first = static_cast<int>(loose.positions.size());
    for (int k = 0; k < 3; ++k) loose.positions.push_back(shared.positions[corners[k]]);
    loose.triangles.push_back({first, first + 1, first + 2});
  }
  Mesh mesh = loose.on(context());
  mesh.colors = upload(loose.positions);
  simplify(context(), mesh, 600);
  EXPECT_THAT(mesh.triangles.size(), testing::AllOf(testing::Le(600), testing::Ge(570)));
  EXPECT_TRUE(is_closed(context(), mesh));
  EXPECT_NEAR(area(context(), mesh), 4 * std::numbers::pi, 0.3);
  EXPECT_EQ(download(mesh.colors), download(mesh.positions));
  EXPECT_TRUE(warnings().empty());
}

TEST_P(Simplifying, ACubeKeepsItsHardEdgesAndItsMaterials) {
  const Shape box = cube();
  Mesh coarse = box.on(context());
  std::vector<Vec3f> normals;
  std::vector<Vec3i> corners;
  coarse.materials.resize(2);
  for (const Vec3i t : box.triangles) {
    const auto row = static_cast<int>(normals.size());
    const Vec3f a = box.positions[t.x];
    normals.push_back(normalized(cross(box.positions[t.y] - a, box.positions[t.z] - a)));
    corners.push_back({row, row, row});
    coarse.parts.push_back({.first_triangle = row, .material = normals.back().z > 0 ? 1 : 0});
  }
  coarse.normals = upload(normals);
  coarse.normal_triangles = upload(corners);
  Mesh mesh = split_long_edges(context(), coarse, 0.3);
  simplify(context(), mesh, 40);
  validate(context(), mesh);
  EXPECT_LE(mesh.triangles.size(), 40);
  EXPECT_NEAR(area(context(), mesh), 24, 1e-4);

  const std::vector<Vec3f> p = download(mesh.positions);
  const std::vector<Vec3i> triangles = download(mesh.triangles);
  normals = download(mesh.normals);
  corners = download(mesh.normal_triangles);
  for (Index i = 0, part = 0; i < std::ssize(triangles); ++i) {
    while (part + 1 < std::ssize(mesh.parts) && mesh.parts[part + 1].first_triangle <= i) ++part;
    const Vec3i t = triangles[i];
    const Vec3f normal = normalized(cross(p[t.y] - p[t.x], p[t.z] - p[t.x]));
    if (normal == Vec3f{}) continue;
    for (int k = 0; k < 3; ++k) EXPECT_EQ(normals[corners[i][k]], normal);
    EXPECT_EQ(mesh.parts[part].material, normal.z > 0 ? 1 : 0);
  }
}

TEST_P(Simplifying, ATriangleThatCrossesSeamsStaysWithinOneChart) {
  // Each cell of a grid is a chart, which shows x and y, and lies 10 along u from the one before.
  const Shape ball = sphere(40);
  std::vector<Vec2f> uvs;
  std::vector<Vec3i> corners;
  for (const Vec3i t : ball.triangles) {
    const Vec3f cell =
        (ball.positions[t.x] + ball.positions[t.y] + ball.positions[t.z]) + Vec3f{3, 3, 3};
    const float chart = std::floor(cell.x) + 7 * std::floor(cell.y) + 49 * std::floor(cell.z);
    const auto row = static_cast<int>(uvs.size());
    corners.push_back({row, row + 1, row + 2});
    for (int k = 0; k < 3; ++k)
      uvs.push_back({10 * chart + ball.positions[t[k]].x, ball.positions[t[k]].y});
  }
  Mesh mesh = ball.on(context());
  mesh.uvs = upload(uvs);
  mesh.uv_triangles = upload(corners);
  simplify(context(), mesh, 200);
  validate(context(), mesh);
  EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr("cannot follow the seams")));
  EXPECT_TRUE(is_closed(context(), mesh));

  const std::vector<Vec3f> positions = download(mesh.positions);
  const std::vector<Vec3i> triangles = download(mesh.triangles);
  uvs = download(mesh.uvs);
  corners = download(mesh.uv_triangles);
  double gaps = 0;
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    const float start = 10 * std::round(uvs[corners[i].x].x / 10);
    for (int k = 0; k < 3; ++k) {
      const Vec2f uv = uvs[corners[i][k]];
      const Vec3f position = positions[triangles[i][k]];
      ASSERT_LT(std::fabs(uv.x - start), 1.01) << i;
      gaps += std::hypot(uv.x - start - position.x, uv.y - position.y);
    }
  }
  // The edges that remain are about 0.4 long.
  EXPECT_LT(gaps / (3.0 * static_cast<double>(triangles.size())), 0.15);
}

TEST_P(Simplifying, NoLimitIsPassedWhateverTheShape) {
  for (const Index most : {1, 7, 100}) {
    for (const Shape& shape : {random_triangles(500, 0.2f, 1), sphere(10)}) {
      Mesh mesh = shape.on(context());
      simplify(context(), mesh, most);
      validate(context(), mesh);
      EXPECT_THAT(mesh.triangles.size(), testing::AllOf(testing::Le(most), testing::Ge(1)));
    }
  }
}

TEST_P(Simplifying, CountsEveryInstanceAndKeepsMorphTargets) {
  Model model{.nodes = {{.transform = {.scale = {10, 10, 10}}, .mesh = 0}, {.mesh = 1}}};
  for (int i = 0; i < 20; ++i)
    model.nodes[1].instances.push_back({.translation = {20 + 3.0 * i, 0, 0}});
  const Shape ball = sphere(30);
  Deformation swelling;
  swelling.targets.push_back({.positions = upload(ball.positions)});
  add_mesh(model, ball.on(context())).deformation =
      std::make_shared<Deformation>(std::move(swelling));
  add_mesh(model, ball.on(context()));
  simplify(context(), model, 4000);

  EXPECT_THAT(flatten(context(), model).triangles.size(),
              testing::AllOf(testing::Le(4000), testing::Ge(3600)));
  // For one error, a sphere needs triangles in proportion to its radius.
  EXPECT_GT(model.meshes[0].mesh->triangles.size(), 5 * model.meshes[1].mesh->triangles.size());
  EXPECT_EQ(download(model.meshes[0].deformation->targets[0].positions),
            download(model.meshes[0].mesh->positions));
}

TRILUME_ON_EACH_DEVICE(Simplifying);

}  // namespace
}  // namespace trilume
