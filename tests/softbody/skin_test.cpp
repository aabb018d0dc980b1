// The surface that a body carries.

#include <algorithm>
#include <numbers>

#include "trilume/mesh/measure.h"
#include "trilume/mesh/shapes.h"
#include "trilume/spatial/raycast.h"

#include "softbody/specimens.h"

namespace trilume::softbody {
namespace {

class SoftSkin : public SoftBodyTest {
 protected:
  /// A square bar along x, whose sides have vertices every half cell.
  std::shared_ptr<const Mesh> fine_bar(int across, int along) {
    const int round = 8 * across;
    const double half = across * cell / 2;
    std::vector<Vec3f> positions;
    std::vector<Vec3i> triangles;
    for (int ring = 0; ring <= 2 * along; ++ring) {
      for (int k = 0; k < round; ++k) {
        const int side = k / (2 * across);
        const Vec3d on_first{ring * cell / 2, half, (k % (2 * across)) * cell / 2 - half};
        positions.push_back(
            cast<float>(transform_vector(Matrix4::rotation({90.0 * side, 0, 0}), on_first)));
        const int a = ring * round + k;
        const int b = ring * round + (k + 1) % round;
        if (ring > 0)
          triangles.insert(triangles.end(), {{a - round, b - round, b}, {a - round, b, a}});
      }
    }
    const int last = 2 * along * round;
    positions.insert(positions.end(), {{0, 0, 0}, {positions.back().x, 0, 0}});
    for (int k = 0; k < round; ++k) {
      const int next = (k + 1) % round;
      triangles.insert(triangles.end(),
                       {{last + round, next, k}, {last + round + 1, last + k, last + next}});
    }
    return placed(make_mesh(context(), host_view(positions), host_view(triangles)));
  }
};
TRILUME_ON_EACH_DEVICE(SoftSkin);

TEST_P(SoftSkin, ItKeepsTheNormalsThatItsMeshHas) {
  Mesh mesh = make_box(context(), {4 * cell, 4 * cell, 4 * cell});
  const Vec3f given{0.6f, 0, 0.8f};
  std::vector<Vec3i> indices(mesh.triangles.size(), {-1, -1, -1});
  indices[0] = {0, 0, 0};
  mesh.normals = upload(std::vector{given});
  mesh.normal_triangles = upload(indices);
  Simulation simulation(context(), adrift(body_of(placed(std::move(mesh)))));
  const std::shared_ptr<const Mesh> surface = simulation.surface(context(), 0);
  const std::vector<Vec3f> normals = download(surface->normals);
  const std::vector<Vec3i> triangles = download(surface->normal_triangles);
  EXPECT_LT(length(normals[triangles.front().x] - given), 1e-5);
  EXPECT_NEAR(max_component(absolute(normals[triangles.back().x])), 1, 1e-5);
}

TEST_P(SoftSkin, ItFollowsARightAngledBend) {
  const Body body = body_of(fine_bar(6, 48));
  Simulation simulation(context(), adrift(body));
  const std::vector<Vec3f> rest = download(body.mesh->positions);
  const std::vector<Vec3f> rest_normals = download(simulation.surface(context(), 0)->normals);
  const double radius = 48 * cell / (std::numbers::pi / 2);
  const auto bent = [&](Vec3d p) {
    return Vec3d{(radius - p.z) * std::sin(p.x / radius), p.y,
                 radius - (radius - p.z) * std::cos(p.x / radius)};
  };
  displace(simulation, [&](Vec3d p) { return bent(p) - p; });

  const std::shared_ptr<const Mesh> mesh = simulation.surface(context(), 0);
  const std::vector<Vec3f> positions = download(mesh->positions);
  const std::vector<Vec3f> normals = download(mesh->normals);
  const std::vector<Vec3i> triangles = download(mesh->triangles);
  const std::vector<Vec3i> normal_triangles = download(mesh->normal_triangles);
  double farthest = 0;
  double least_cosine = 1;
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    for (int corner = 0; corner < 3; ++corner) {
      const Vec3d p = cast<double>(rest[triangles[t][corner]]);
      const int n = normal_triangles[t][corner];
      const Matrix4 turn = Matrix4::rotation({0, -p.x / radius * 180 / std::numbers::pi, 0});
      farthest =
          std::max(farthest, length(cast<double>(positions[triangles[t][corner]]) - bent(p)));
      least_cosine = std::min(
          least_cosine,
          dot(cast<double>(normals[n]), transform_vector(turn, cast<double>(rest_normals[n]))));
    }
  }
  expect_below("surfel_place", farthest / cell, 0.1);
  expect_below("surfel_degrees", std::acos(least_cosine) * 180 / std::numbers::pi, 5);
}

TEST_P(SoftSkin, ItKeepsItsTextureAndASceneOnlyRefits) {
  Mesh box = make_box(context(), Vec3d{4, 4, 4} * cell);
  box.uvs = upload(std::vector<Vec2f>{{0, 0}, {1, 0}, {0.5f, 1}});
  box.uv_triangles = upload(std::vector<Vec3i>(12, {0, 1, 2}));
  Body body = body_of(placed(std::move(box)));
  body.velocity = {0, 0, 2};
  Simulation simulation(context(), adrift(body));
  const std::shared_ptr<const Mesh> mesh = simulation.surface(context(), 0);
  Scene scene(context(), std::vector{mesh});
  simulation.advance_to(context(), 0.01);
  ASSERT_EQ(simulation.surface(context(), 0), mesh);
  scene.refit(context());
  const Hits hits =
      raycast(context(), scene,
              Rays{upload(std::vector<Vec3f>{{0, 0, 1}}), upload(std::vector<Vec3f>{{0, 0, -1}})});
  EXPECT_NEAR(download(hits.t)[0], 1 - 0.02 - 2 * cell, 1e-6);
  EXPECT_EQ(download(mesh->uvs), download(body.mesh->uvs));
  EXPECT_EQ(download(mesh->uv_triangles), download(body.mesh->uv_triangles));
  EXPECT_NEAR(triangle_bounds(context(), *body.mesh).max.z, 2 * cell, 1e-8);
}

TEST_P(SoftSkin, ARefinedMeshBendsAndKeepsWhatItCarried) {
  Mesh box = make_box(context(), Vec3d{16, 4, 4} * cell);
  const std::vector<Vec3f> corners = download(box.positions);
  const auto uv_at = [](Vec3f p) { return Vec2f{p.x + p.y, p.z}; };
  std::vector<Vec2f> uvs(corners.size());
  std::ranges::transform(corners, uvs.begin(), uv_at);
  box.uvs = upload(uvs);
  box.uv_triangles = to_device(context(), box.triangles);
  box.colors = to_device(context(), box.positions);
  box.parts = {{}, {.first_triangle = 12}};
  Body body = body_of(placed(std::move(box)));
  body.refine = true;
  Simulation simulation(context(), adrift(body));

  const std::shared_ptr<const Mesh> mesh = simulation.surface(context(), 0);
  validate(context(), *mesh);
  EXPECT_TRUE(is_closed(context(), *mesh));
  EXPECT_NEAR(area(context(), *mesh) / (cell * cell), 288, 1e-3);
  EXPECT_EQ(mesh->parts[1].first_triangle, mesh->triangles.size());
  const std::vector<Vec3f> rest = download(mesh->positions);
  EXPECT_TRUE(std::equal(corners.begin(), corners.end(), rest.begin()));
  EXPECT_EQ(download(mesh->colors), rest);
  uvs = download(mesh->uvs);
  const std::vector<Vec3i> triangles = download(mesh->triangles);
  const std::vector<Vec3i> uv_triangles = download(mesh->uv_triangles);
  const std::vector<Vec3f> normals = download(mesh->normals);
  const std::vector<Vec3i> normal_triangles = download(mesh->normal_triangles);
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    const auto [a, b, c] = triangles[t];
    const Vec3f facing = normalized(cross(rest[b] - rest[a], rest[c] - rest[a]));
    for (int k = 0; k < 3; ++k) {
      const Vec3f place = rest[triangles[t][k]];
      ASSERT_LT(length(place - rest[triangles[t][(k + 1) % 3]]), 2.001 * cell);
      ASSERT_LT(length(normals[normal_triangles[t][k]] - facing), 1e-5);
      ASSERT_NEAR(uvs[uv_triangles[t][k]].x, uv_at(place).x, 1e-7);
    }
  }

  displace(simulation, [](Vec3d p) { return Vec3d{0, 0, 2 * p.x * p.x}; });
  EXPECT_NEAR(triangle_bounds(context(), *simulation.surface(context(), 0)).min.z / cell, -2, 0.05);
}

TEST_P(SoftSkin, APartTooThinForPointsMovesWithTheRest) {
  Outline outline{{0, 0}, {30, 0}, {30, 0.05}, {4, 0.05}, {4, 4}, {0, 4}};
  for (Vec2<double>& corner : outline) corner = {corner.x * cell, corner.y * cell};
  const Body body = body_of(placed(extrude(context(), outline, 4 * cell)));
  Simulation simulation(context(), adrift(body));
  const Matrix4 turn = Matrix4::rotation({10, 70, -30});
  displace(simulation, [&](Vec3d p) { return transform_vector(turn, p) - p; });
  const std::vector<Vec3f> rest = download(body.mesh->positions);
  const std::vector<Vec3f> moved = download(simulation.surface(context(), 0)->positions);
  for (std::size_t i = 0; i < rest.size(); ++i)
    ASSERT_LT(length(cast<double>(moved[i]) - transform_vector(turn, cast<double>(rest[i]))),
              1e-3 * cell);
}

TEST_P(SoftSkin, ACutBodyHasAnOpenMeshOrAClosedNewOne) {
  for (const Surface kind : {Surface::mesh, Surface::automatic}) {
    Body body = body_of(fine_bar(4, 12));
    body.surface = kind;
    Simulation simulation(context(), adrift(body));
    simulation.cut(context(), 0, {.center = {6 * cell, 0, 0}, .normal = {1, 0, 0}});
    displace(simulation, [](Vec3d p) { return Vec3d{p.x > 6 * cell ? 10 * cell : 0, 0, 0}; });
    const std::shared_ptr<const Mesh> mesh = simulation.surface(context(), 0);
    validate(context(), *mesh);
    EXPECT_EQ(is_closed(context(), *mesh), kind == Surface::automatic);
    // Its sides are 192 square cells, less a ring of triangles; each end or cut face is 16.
    EXPECT_NEAR(area(context(), *mesh) / (cell * cell), kind == Surface::mesh ? 216 : 230,
                kind == Surface::mesh ? 8.01 : 30);
    EXPECT_NEAR(triangle_bounds(context(), *mesh).size().x / cell, 22, 0.3);
  }
}

TEST_P(SoftSkin, ACutThroughLargeTrianglesWarnsOnce) {
  const auto cut_in_half = [&](Body body) {
    body.surface = Surface::mesh;
    Simulation simulation(context(), adrift(body));
    simulation.cut(context(), 0, {.center = {6 * cell, 0, 0}, .normal = {1, 0, 0}});
    for (int frame = 0; frame < 2; ++frame) simulation.surface(context(), 0);
  };
  Body body = block({0, 0, 0}, {12, 4, 4});
  body.refine = true;
  cut_in_half(body);
  cut_in_half(body_of(fine_bar(4, 12)));
  EXPECT_THAT(warnings(), testing::IsEmpty());

  body.refine = false;
  cut_in_half(body);
  // All but the two ends, and the diagonal of a side is 12.6 cells.
  EXPECT_THAT(warnings(), testing::ElementsAre(
                              testing::ContainsRegex("8 of its 12 .* 13 spacings; set refine")));
}

TEST_P(SoftSkin, TheWarningMeasuresTheTrianglesThatTheCutDrops) {
  // Along one of the axes, the mesh starts with an end of the bar, which is short and is kept.
  for (const Vec3d axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
    Body body = block({0, 0, 0}, Vec3d{4, 4, 4} + axis * 8);
    body.surface = Surface::mesh;
    body.refine = false;
    Simulation simulation(context(), adrift(body));
    simulation.cut(context(), 0, {.center = axis * 6 * cell, .normal = axis});
    simulation.surface(context(), 0);
  }
  EXPECT_THAT(warnings(),
              testing::AllOf(testing::SizeIs(3), testing::Each(testing::HasSubstr("13 spacings"))));
}

TEST_P(SoftSkin, AMeshStaysRoundABodyThatMelts) {
  Body body = body_of(fine_bar(4, 6));
  body.material = {.young = 1e5, .solidus = 0, .liquidus = 0};
  body.surface = Surface::mesh;
  Simulation simulation(context(), {.ground = Ground{.height = -2 * cell}, .bodies = {body}});
  simulation.advance_to(context(), 0.08);
  const Box3d points = simulation.measure(context(), 0).bounds;
  const Box3d skin = triangle_bounds(context(), *simulation.surface(context(), 0));
  EXPECT_GT(points.size().y, 3.5 * cell);
  EXPECT_LT(max_component(absolute(skin.min - points.min)), 1.2 * cell);
  EXPECT_LT(max_component(absolute(skin.max - points.max)), 1.2 * cell);
}

}  // namespace
}  // namespace trilume::softbody
