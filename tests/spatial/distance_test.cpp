#include "trilume/spatial/distance.h"

#include "spatial/queries.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

struct DistanceList {
  std::vector<float> distance;
  std::vector<std::int32_t> triangle;
  std::vector<std::int32_t> instance;
  std::vector<Vec3f> point;
  std::vector<Vec2f> uv;

  bool operator==(const DistanceList&) const = default;
};

DistanceList measure(Context& context, const Scene& scene, const std::vector<Vec3f>& points,
                     const DistanceOptions& options = {}) {
  const Distances found = distance(context, scene, to_device(context, points), options);
  return {to_host(context, found.distance), to_host(context, found.triangle),
          to_host(context, found.instance), to_host(context, found.point),
          to_host(context, found.uv)};
}

class Distance : public DeviceTest {
 protected:
  DistanceList to(const Shape& shape, const std::vector<Vec3f>& points,
                  const DistanceOptions& options = {}) {
    return measure(context(), make_scene(context(), shape), points, options);
  }

  void expect_brute_force(const Shape& shape, const std::vector<Vec3f>& points,
                          const std::vector<Instance>& instances = {{}}) {
    // An instance's matrix is held in float32.
    const double matrix_error = instances[0].transform == Matrix4{} ? 0 : 3e-7;
    const DistanceList found = measure(context(), make_scene(context(), shape, instances), points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Vec3d point = cast<double>(points[i]);
      const double expected = brute_closest(shape, instances, point).distance;
      const double tolerance = 1e-7 * expected + matrix_error + 1e-14;
      ASSERT_NEAR(found.distance[i], expected, tolerance) << "point " << i;
      const Matrix4& matrix = instances.at(found.instance[i]).transform;
      const Nearest own = nearest_on(shape, matrix, found.triangle[i], point);
      ASSERT_NEAR(own.distance, expected, tolerance) << "point " << i;
      ASSERT_LT(length(cast<double>(found.point[i]) - own.point),
                2e-7 + 30 * matrix_error * (1 + expected))
          << "point " << i;
      const Vec3i t = shape.triangles[found.triangle[i]];
      const auto [u, v] = found.uv[i];
      const Vec3f weighed =
          shape.positions[t.x] * (1 - u - v) + shape.positions[t.y] * u + shape.positions[t.z] * v;
      ASSERT_LT(
          length(transform_point(matrix, cast<double>(weighed)) - cast<double>(found.point[i])),
          1e-6)
          << "point " << i;
    }
  }
};

TEST_P(Distance, MatchesBruteForceAtEverySmallSize) {
  for (int count = 1; count <= 40; ++count) {
    SCOPED_TRACE(count);
    expect_brute_force(random_triangles(count, 0.9f, count), random_points(100));
  }
}

TEST_P(Distance, MatchesBruteForceNearAndFar) {
  const Shape ball = sphere(20);
  expect_brute_force(random_triangles(3000, 0.05f, 1), random_points(200));
  expect_brute_force(ball, random_points(200, 1e-4f));
  expect_brute_force(ball, random_points(200, 50));
  expect_brute_force(diagonal_rod(100, 0.2f), random_points(200));
  expect_brute_force(ball, {ball.positions.begin(), ball.positions.begin() + 100});
}

TEST_P(Distance, MatchesBruteForceThroughStretchedAndMirroredInstances) {
  expect_brute_force(sphere(12), random_points(200), scattered_instances(1));
  expect_brute_force(sphere(4), random_points(200), scattered_instances(60));
  std::vector<Instance> rigid;
  for (const Vec3f p : random_points(60)) {
    rigid.push_back(
        {0, Matrix4::translation(cast<double>(p)) * Matrix4::rotation(cast<double>(p) * 99.0) *
                Matrix4::scaling({0.1, 0.1, 0.1})});
  }
  expect_brute_force(sphere(4), random_points(200), rigid);
  expect_brute_force(sphere(8), random_points(50),
                     {{0, Matrix4::rotation({10, 20, 30}) * Matrix4::scaling({1, 1, 1e-7})}});
}

TEST_P(Distance, DegenerateTrianglesAreSegmentsAndPoints) {
  const Shape shape{{{0, 0, 0},
                     {1, 1, 1},
                     {0.5f, 0.5f, 0.5f},
                     {-1, 0.5f, 0},
                     {0.1f, -0.7f, 0.3f},
                     {0.3f, -2.1f, 0.9f}},
                    {{0, 1, 2}, {3, 3, 3}, {0, 3, 3}, {0, 4, 5}}};
  expect_brute_force(shape, random_points(500));
}

TEST_P(Distance, ALargeBatchIsSortedAndStillAnswersInOrder) {
  const std::vector<Vec3f> points = random_points(70000);
  const std::vector<float> found = to(cube(), points, {.is_signed = true}).distance;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3d past = absolute(cast<double>(points[i])) - Vec3d{1, 1, 1};
    ASSERT_FLOAT_EQ(found[i], length(maximum(past, {})) + std::min(max_component(past), 0.0));
  }
}

TEST_P(Distance, TiesGoToTheLowestInstanceAndTriangle) {
  const Shape ball = sphere(15);
  std::vector<Vec3f> points;
  std::vector<std::int32_t> lowest;
  for (std::int32_t vertex = 0; vertex < std::ssize(ball.positions); ++vertex) {
    points.push_back(ball.positions[vertex] * 1.7f);
    const auto has_it = [&](Vec3i t) { return t.x == vertex || t.y == vertex || t.z == vertex; };
    lowest.push_back(static_cast<std::int32_t>(std::ranges::find_if(ball.triangles, has_it) -
                                               ball.triangles.begin()));
  }
  EXPECT_EQ(to(ball, points).triangle, lowest);
  // The closest triangles tie at the centre, on a face's diagonal, and on an edge.
  EXPECT_THAT(to(cube(), {{0, 0, 0}, {0.3f, 0.3f, 1.1f}, {1.2f, 0.1f, 1.7f}}).triangle,
              ElementsAre(0, 2, 2));

  Shape stack{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {5, 5, 5}}, {{3, 3, 3}, {0, 1, 1}}};
  stack.triangles.resize(on_gpu() ? 1000000 : 100000, {0, 1, 2});
  const Scene scene = make_scene(context(), stack, {{0, Matrix4::translation({0, 0, -1})}, {}, {}});
  EXPECT_EQ(measure(context(), scene, {{0.25f, 0.25f, 2}}),
            (DistanceList{{2}, {2}, {1}, {{0.25f, 0.25f, 0}}, {{0.25f, 0.25f}}}));
}

TEST_P(Distance, AnswersScaleWithTheMesh) {
  const Shape shape = sphere(10);
  const std::vector<Vec3f> points = random_points(500);
  for (const SignRule rule : {SignRule::crossings, SignRule::winding, SignRule::visibility}) {
    const DistanceList expected = to(shape, points, {true, rule});
    for (const float scale : {0x1p-60f, 0x1p-20f, 0x1p20f, 0x1p55f}) {
      Shape scaled = shape;
      std::vector<Vec3f> scaled_points = points;
      for (auto* list : {&scaled.positions, &scaled_points}) {
        for (Vec3f& p : *list) p = p * scale;
      }
      DistanceList found = to(scaled, scaled_points, {true, rule});
      for (float& d : found.distance) d /= scale;
      for (Vec3f& p : found.point) p = p / scale;
      EXPECT_TRUE(found == expected) << scale;
    }
  }
}

TEST_P(Distance, GeometricallySpacedTriangles) {
  Shape shape;
  std::vector<Vec3f> points;
  std::vector<std::int32_t> expected;
  for (int i = 0; i < 900; ++i) {
    const auto x = static_cast<float>(1e17 * std::pow(0.9, i));
    shape.positions.insert(shape.positions.end(), {{x, 0, 0}, {x, x, 0}, {x, 0, x}});
    shape.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    points.push_back({1.01f * x, x / 4, x / 4});
    expected.push_back(i);
  }
  EXPECT_EQ(to(shape, points).triangle, expected);
}

TEST_P(Distance, TheSearchEndsAtTheLargestDistance) {
  const DistanceList found = to(cube(), {{1.5f, 0, 0}, {1.5001f, 0, 0}, {0, 0, 0}, {0, 0, 0.75f}},
                                {.is_signed = true, .max_distance = 0.5});
  EXPECT_THAT(found.distance, ElementsAre(0.5f, INFINITY, -INFINITY, -0.25f));
  EXPECT_EQ(found.triangle[1], -1);
  EXPECT_THAT(found.point[1].x, IsNan());
}

TEST_P(Distance, BrokenPointsAndEmptyScenes) {
  for (const SignRule rule : {SignRule::automatic, SignRule::winding, SignRule::visibility}) {
    const DistanceList broken =
        to(cube(), {{NAN, 0, 0}, {0, INFINITY, 0}, {0, 0, -INFINITY}}, {true, rule});
    EXPECT_THAT(broken.distance, Each(IsNan()));
    EXPECT_THAT(broken.triangle, Each(-1));
    EXPECT_THAT(to({}, {{0, 0, 0}}, {true, rule}).distance, ElementsAre(INFINITY));
    EXPECT_THAT(measure(context(), Scene(context(), {}, {}), {{0, 0, 0}}, {true, rule}).distance,
                ElementsAre(INFINITY));
    EXPECT_TRUE(to(cube(), {}, {true, rule}) == DistanceList{});
  }
}

TEST_P(Distance, FarMeshesTakeAndGiveTheirFilesCoordinates) {
  Mesh mesh = cube().on(context());
  mesh.origin = {5e8, 0, 0};
  const Scene scene(context(), std::move(mesh));
  const Distances64 found =
      distance(context(), scene, upload<Vec3d>({{5e8 + 0.75, 0.1, 0}, {5e8 + 1.5, 0, 0}}),
               {.is_signed = true});
  EXPECT_THAT(download(found.distance), ElementsAre(-0.25f, 0.5f));
  EXPECT_LT(length(download(found.point)[0] - Vec3d{5e8 + 1, 0.1, 0}), 1e-15);
}

TEST_P(Distance, AGridRoundASphere) {
  // On the CPU, this grid has more points than one batch holds.
  const Grid grid{{{-1.5, -1.25, -2}, {1.5, 1.25, 1}}, {61, 51, 97}};
  const Scene scene = make_scene(context(), sphere(16));
  const std::vector<float> found =
      download(distance(context(), scene, grid, {.is_signed = true, .max_distance = 0.3}));
  const std::vector<std::uint8_t> inside = download(contains(context(), scene, grid));
  for (int n = 0; n < std::ssize(found); ++n) {
    const Vec3d steps = cast<double>(Vec3i{n / 97 / 51, n / 97 % 51, n % 97});
    const double expected = length(grid.box.min + steps * Vec3d{0.05, 0.05, 0.03125}) - 1;
    // The mesh lies within 0.01 of the sphere.
    ASSERT_NEAR(std::clamp<double>(found[n], -0.3, 0.3), std::clamp(expected, -0.3, 0.3), 0.01)
        << n;
    ASSERT_TRUE(found[n] == 0 || inside[n] == (found[n] < 0)) << n;
  }
  EXPECT_THAT(download(distance(context(), make_scene(context(), cube()),
                                Grid{{{0, 0, 2}, {1, 1, 5}}, {1, 1, 2}})),
              ElementsAre(1, 4));
}

TEST_P(Distance, BadArgumentsAreNamed) {
  const Scene scene = make_scene(context(), cube());
  const Buffer<Vec3f> points = upload(random_points(3));
  Buffer<float> two(context(), 2);
  EXPECT_THAT([&] { distance(context(), scene, points, {}, {.distance = two}); },
              throws<ArgumentError>("distance has 2 rows, but points has 3"));
  EXPECT_THAT([&] { distance(context(), scene, points, {.max_distance = NAN}); },
              throws<ArgumentError>("max_distance"));
  EXPECT_THAT([&] { distance(context(), scene, Grid{{}, {2, 2, 2}}); },
              throws<ArgumentError>("the grid's box"));
  EXPECT_THAT([&] { contains(context(), scene, Grid{scene.bounds(), {2, -2, 2}}); },
              throws<ArgumentError>("2x-2x2"));
}

TRILUME_ON_EACH_DEVICE(Distance);

using DistanceAcrossDevices = DeviceTest;

TEST_P(DistanceAcrossDevices, GivesTheSameBits) {
  Context cpu;
  const Shape shape = sphere(60);
  std::vector<Vec3f> points = random_points(70000);
  for (const Vec3f vertex : shape.positions) points.insert(points.end(), {vertex, vertex * 2.0f});
  for (const std::vector<Instance>& instances : {{Instance{}}, scattered_instances(50)}) {
    for (const SignRule rule : {SignRule::crossings, SignRule::visibility}) {
      const auto on = [&](Context& where) {
        return measure(where, make_scene(where, shape, instances), points, {true, rule});
      };
      EXPECT_TRUE(on(context()) == on(cpu));
    }
  }
}

TRILUME_ON_GPU(DistanceAcrossDevices);

}  // namespace
}  // namespace trilume
