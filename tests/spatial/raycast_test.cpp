#include "trilume/spatial/raycast.h"

#include <random>

#include "spatial/build/bvh.h"
#include "spatial/queries.h"
#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using testing::Each;
using testing::ElementsAre;

class Raycast : public DeviceTest {
 protected:
  HitList cast(const Shape& shape, const RayList& list, const Rays& options = {}) {
    return cast_rays(context(), Scene(context(), shape.on(context())), list, options);
  }

  /// Each hit must be a true one, and no sure hit may come before it.
  void expect_brute_force(const Shape& shape, const RayList& rays,
                          const std::vector<Instance>& instances = {{}}) {
    constexpr double tolerance = 1e-3;
    const Scene scene(context(), {std::make_shared<Mesh>(shape.on(context()))}, instances);
    const HitList hits = cast_rays(context(), scene, rays);
    int found = 0;
    for (std::size_t r = 0; r < rays.origins.size(); ++r) {
      const auto crossing = [&](const Instance& instance, int triangle) {
        return cross_plane(shape, instance.transform, triangle, rays.origins[r],
                           rays.directions[r]);
      };
      double sure = INFINITY;
      for (const Instance& instance : instances) {
        for (int triangle = 0; triangle < std::ssize(shape.triangles); ++triangle) {
          const Crossing c = crossing(instance, triangle);
          if (c.inset() > tolerance && c.t > tolerance) sure = std::min(sure, c.t);
        }
      }
      ASSERT_LE(hits.t[r], sure * (1 + tolerance)) << "ray " << r;
      if (hits.triangle[r] < 0) continue;
      ++found;
      const Crossing c = crossing(instances.at(hits.instance[r]), hits.triangle[r]);
      ASSERT_NEAR(hits.t[r], c.t, 1e-4 * (1 + c.t)) << "ray " << r;
      ASSERT_NEAR(hits.uv[r].x, c.u, tolerance) << "ray " << r;
      ASSERT_NEAR(hits.uv[r].y, c.v, tolerance) << "ray " << r;
    }
    EXPECT_GT(found, 0);
  }
};

TEST_P(Raycast, MatchesBruteForceAtEverySmallSize) {
  for (int count = 1; count <= 70; ++count) {
    SCOPED_TRACE(count);
    expect_brute_force(random_triangles(count, 0.9f, count), random_rays(300));
  }
}

TEST_P(Raycast, MatchesBruteForceInACloud) {
  expect_brute_force(random_triangles(5000, 0.1f, 1), random_rays(500));
}

TEST_P(Raycast, MatchesBruteForceThroughStretchedAndMirroredInstances) {
  expect_brute_force(sphere(4), random_rays(500), scattered_instances(1));
  expect_brute_force(sphere(4), random_rays(500), scattered_instances(90));
}

TEST_P(Raycast, NeighbouringRaysMatchBruteForce) {
  // Sparse and dense triangles are each seen from a point and along parallel lines.
  for (const Shape& shape : {sphere(6), random_triangles(1500, 0.05f, 2)}) {
    for (const bool parallel : {false, true}) expect_brute_force(shape, picture_rays(48, parallel));
  }
  expect_brute_force(sphere(3), picture_rays(96, false), scattered_instances(12));
}

TEST_P(Raycast, NeighbouringRaysGiveTheBitsOfScatteredOnes) {
  for (const Shape& shape : {cube(), sphere(40), sphere(300)}) {
    const Scene scene(context(), shape.on(context()));
    for (const bool parallel : {false, true}) {
      const RayList rays = picture_rays(128, parallel);
      const HitList together = cast_rays(context(), scene, rays, {.image_width = 128});
      const auto scattered = [](std::size_t i) { return i * 6007 % (128 * 128); };
      RayList mixed;
      for (std::size_t i = 0; i < rays.origins.size(); ++i)
        mixed.add(rays.origins[scattered(i)], rays.directions[scattered(i)]);
      const HitList apart = cast_rays(context(), scene, mixed);
      for (std::size_t i = 0; i < rays.origins.size(); ++i) {
        const std::size_t k = scattered(i);
        ASSERT_EQ(std::tie(apart.t[i], apart.triangle[i], apart.uv[i]),
                  std::tie(together.t[k], together.triangle[k], together.uv[k]));
      }
    }
  }
}

TEST_P(Raycast, ARayThatGrazesAThinTriangleHitsItNearbyOrMisses) {
  const Shape slivers = random_triangles(200, 1, 5);
  int hits = 0;
  for (const Vec3i triangle : slivers.triangles) {
    const Vec3f a = slivers.positions[triangle.x];
    const Vec3f along = slivers.positions[triangle.y] - a;
    const Vec3f across = slivers.positions[triangle.z] - a;
    const Shape sliver{{a, a + along, a + along * 0.5f + across * 1e-6f}, {{0, 1, 2}}};
    RayList rays;
    for (int k = 0; k < 64; ++k) {
      const Vec3f direction = along + across * (1e-7f * static_cast<float>(k % 8));
      rays.add(a + along * (static_cast<float>(k) / 64) - direction * 2.0f, direction);
    }
    const HitList found = cast(sliver, rays);
    for (std::size_t r = 0; r < found.t.size(); ++r) {
      if (found.triangle[r] < 0) continue;
      ++hits;
      const Vec3d point = trilume::cast<double>(rays.origins[r]) +
                          trilume::cast<double>(rays.directions[r]) * double{found.t[r]};
      ASSERT_LT(brute_closest(sliver, {{}}, point).distance, 1e-5);
    }
  }
  EXPECT_GT(hits, 100);
}

TEST_P(Raycast, ARayThatLeavesASurfaceSkipsItsOwnTriangle) {
  const Shape shape = sphere(12);
  const std::vector<Instance> twice{{0, Matrix4::translation({0.1, 0.2, 0.3})},
                                    {0, Matrix4::scaling({3, 3, 3})}};
  RayList rays;
  std::vector<std::int32_t> own;
  for (const Vec3i t : shape.triangles) {
    const Vec3f a = shape.positions[t.x];
    const Vec3f ab = shape.positions[t.y] - a;
    const Vec3f ac = shape.positions[t.z] - a;
    rays.add(a + ab * 0.3f + ac * 0.4f, cross(ab, ac));
    own.push_back(static_cast<std::int32_t>(own.size()));
  }
  const Buffer<std::int32_t> triangles = upload(own);
  EXPECT_THAT(cast(shape, rays, {.t_min = 0}).triangle, testing::Contains(testing::Ge(0)));
  EXPECT_THAT(cast(shape, rays, {.t_min = 0, .skip_triangles = triangles}).triangle, Each(-1));

  // The same triangle of another instance is still hit.
  for (Vec3f& origin : rays.origins) origin += {0.1f, 0.2f, 0.3f};
  const Scene scene(context(), {std::make_shared<Mesh>(shape.on(context()))}, twice);
  const Buffer<std::int32_t> instances = upload(std::vector(own.size(), 0));
  EXPECT_THAT(cast_rays(context(), scene, rays,
                        {.t_min = 0, .skip_triangles = triangles, .skip_instances = instances})
                  .instance,
              Each(1));
  EXPECT_THAT([&] { cast_rays(context(), scene, rays, {.skip_triangles = triangles}); },
              throws<ArgumentError>("needs skip_instances"));
}

TEST_P(Raycast, EachRayHasItsOwnInterval) {
  const std::vector<Vec2f> own{{0, 9},  {2.5f, 9}, {0, 1.5f}, {3, 3},
                               {-5, 2}, {3, 2},    {NAN, 9},  {0, NAN}};
  // Sixteen equal rays can go as a packet.
  for (const int copies : {1, 16}) {
    RayList rays;
    std::vector<Vec2f> intervals;
    for (const Vec2f interval : own) intervals.insert(intervals.end(), copies, interval);
    for (std::size_t i = 0; i < intervals.size(); ++i) rays.add({0.5f, 0.25f, 5}, {0, 0, -2});
    const Buffer<Vec2f> on_device = upload(intervals);
    const auto firsts = [&](const Rays& options) {
      const std::vector<float> t = cast(cube(), rays, options).t;
      std::vector<float> result;
      for (std::size_t i = 0; i < t.size(); i += copies) result.push_back(t[i]);
      return result;
    };
    constexpr float miss = INFINITY;
    EXPECT_THAT(firsts({.intervals = on_device}), ElementsAre(2, 3, miss, 3, 2, miss, miss, miss));
    EXPECT_THAT(firsts({.t_min = 2.1f, .intervals = on_device}),
                ElementsAre(3, 3, miss, 3, miss, miss, miss, miss));
  }
}

TEST_P(Raycast, NoRayLeaksThroughAVertexOrAnEdge) {
  const Shape shape = sphere(on_gpu() ? 300 : 50);
  const RayList rays = rays_through_seams(shape);
  const std::vector<float> t = cast(shape, rays).t;
  EXPECT_EQ(std::ranges::count_if(t, [](float x) { return !(std::fabs(x - 1) < 1e-5); }), 0);
}

TEST_P(Raycast, RaysAlongAxesAndInBoxPlanes) {
  RayList rays;
  for (int axis = 0; axis < 3; ++axis) {
    for (const float side : {-1.0f, 0.0f, 1.0f}) {
      for (const float zero : {0.0f, -0.0f}) {
        Vec3f origin{side, side, side};
        Vec3f direction{zero, zero, zero};
        origin.set(axis, 1e6f);
        direction.set(axis, -1);
        rays.add(origin, direction);
      }
    }
  }
  EXPECT_THAT(cast(cube(), rays).t, Each(999999.0f));
  RayList beside;
  beside.add({std::nextafter(1.0f, 2.0f), 0, 1e6f}, {0, 0, -1});
  EXPECT_THAT(cast(cube(), beside).triangle, ElementsAre(-1));
}

TEST_P(Raycast, TiesGoToTheLowestInstanceAndTriangle) {
  Shape stack{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {5, 5, 5}}, {{3, 3, 3}, {0, 1, 1}}};
  stack.triangles.resize(on_gpu() ? 1000000 : 100000, {0, 1, 2});
  const auto mesh = std::make_shared<Mesh>(stack.on(context()));
  const Scene scene(context(), {mesh}, {{0, Matrix4::translation({0, 0, -1})}, {}, {}, {}});
  RayList rays;
  rays.add({0.25f, 0.25f, 2}, {0, 0, -1});
  EXPECT_EQ(cast_rays(context(), scene, rays), (HitList{{2}, {2}, {1}, {{0.25f, 0.25f}}}));
}

TEST_P(Raycast, AnswersScaleWithTheMesh) {
  const Shape shape = random_triangles(500, 0.2f, 4);
  const RayList rays = random_rays(1000);
  const HitList expected = cast(shape, rays);
  for (const float scale : {0x1p-80f, 0x1p-20f, 0x1p20f, 0x1p55f}) {
    Shape scaled = shape;
    RayList scaled_rays = rays;
    for (auto* points : {&scaled.positions, &scaled_rays.origins, &scaled_rays.directions}) {
      for (Vec3f& p : *points) p = p * scale;
    }
    EXPECT_TRUE(cast(scaled, scaled_rays) == expected) << scale;
  }
}

TEST_P(Raycast, GeometricallySpacedTriangles) {
  Shape shape;
  RayList rays;
  std::vector<std::int32_t> expected;
  for (int i = 0; i < 900; ++i) {
    const auto x = static_cast<float>(1e17 * std::pow(0.9, i));
    shape.positions.insert(shape.positions.end(), {{x, 0, 0}, {x, x, 0}, {x, 0, x}});
    shape.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    rays.add({1.01f * x, x / 4, x / 4}, {-1, 0, 0});
    expected.push_back(i);
  }
  EXPECT_EQ(cast(shape, rays).triangle, expected);
}

TEST_P(Raycast, ABvhThatIsTooDeepIsRebuiltWithEveryItem) {
  for (const int count : {9, 64, 65, 1000}) {
    std::vector<Box3f> boxes;
    for (const Vec3f p : random_triangles(count, 0, 1).positions) boxes.push_back({p, p});
    const Bvh bvh = build_bvh(context(), upload(boxes), {.depth_limit = 1});
    std::vector<std::uint32_t> items = download(bvh.items);
    std::ranges::sort(items);
    EXPECT_TRUE(std::ranges::equal(items, std::views::iota(0U, 3U * count)));
    EXPECT_EQ(download(bvh.nodes)[0].corner, bvh.bounds.min);
  }
}

TEST_P(Raycast, TheIntervalIncludesBothEnds) {
  RayList rays;
  rays.add({0.5f, 0.25f, 5}, {0, 0, -2});
  EXPECT_THAT(cast(cube(), rays, {.t_min = 2, .t_max = 2}).t, ElementsAre(2));
  EXPECT_THAT(cast(cube(), rays, {.t_min = 2.001f}).t, ElementsAre(3));
  EXPECT_THAT(cast(cube(), rays, {.t_max = 1.999f}).t, ElementsAre(INFINITY));
}

TEST_P(Raycast, BrokenRaysAndEmptyScenesMiss) {
  RayList rays;
  rays.add({}, {});
  rays.add({NAN, 0, 0}, {0, 0, 1});
  rays.add({}, {0, NAN, 1});
  rays.add({}, {0, INFINITY, 1});
  const HitList misses{std::vector(4, INFINITY), std::vector(4, -1), std::vector(4, -1),
                       std::vector(4, Vec2f{})};
  EXPECT_EQ(cast(cube(), rays), misses);
  EXPECT_EQ(cast({}, random_rays(4)), misses);
  EXPECT_EQ(cast_rays(context(), Scene(context(), {}, {}), random_rays(4)), misses);
  EXPECT_EQ(cast(cube(), {}), HitList{});
}

TEST_P(Raycast, ThePictureWidthChangesNothing) {
  const Shape shape = sphere(10);
  const RayList rays = random_rays(1001);
  for (const int width : {1, 16, 37, 5000}) {
    EXPECT_TRUE(cast(shape, rays, {.image_width = width}) == cast(shape, rays)) << width;
  }
}

TEST_P(Raycast, FarMeshesTakeRaysInTheirFilesCoordinates) {
  const auto at = [&](Vec3d origin) {
    auto mesh = std::make_shared<Mesh>(cube().on(context()));
    mesh->origin = origin;
    return mesh;
  };
  const Scene scene(context(), {std::make_shared<Mesh>(), at({5e8, 0, 0}), at({5e8 + 3, 0, 0})});
  const auto origins = upload<Vec3d>({{5e8 + 1.25, 0, 0}, {5e8 + 1.25, 0, 0}});
  const auto directions = upload<Vec3f>({{-1, 0, 0}, {1, 0, 0}});
  const Hits hits = raycast(context(), scene, Rays64{origins, directions});
  EXPECT_THAT(download(hits.t), ElementsAre(0.25f, 0.75f));
  EXPECT_THAT(download(hits.instance), ElementsAre(1, 2));
  EXPECT_EQ(scene.bounds(), (Box3d{{5e8 - 1, -1, -1}, {5e8 + 4, 1, 1}}));
}

TEST_P(Raycast, BadArgumentsAreNamed) {
  const auto mesh = std::make_shared<Mesh>(cube().on(context()));
  const auto with = [&](Instance i) { return [=, this] { Scene(context(), {mesh}, {{}, i}); }; };
  EXPECT_THAT(with({.mesh = 1}), throws<ArgumentError>("instance 1 names mesh 1"));
  EXPECT_THAT(with({0, Matrix4::scaling({1, 1, 0})}), throws<ArgumentError>("1 is singular"));
  EXPECT_THAT([&] { cast({{{0, 0, 1e20f}}, {{0, 0, 0}}}, {}); }, throws<ArgumentError>("1e+20"));
  EXPECT_THAT([&] { cast(cube(), {{{}}, {}}); }, throws<ArgumentError>("directions has 0 rows"));
  EXPECT_THAT([&] { cast(cube(), {}, {.t_min = -1}); }, throws<ArgumentError>("t_min"));
}

TRILUME_ON_EACH_DEVICE(Raycast);

using RaycastAcrossDevices = DeviceTest;

TEST_P(RaycastAcrossDevices, GivesTheSameBits) {
  Context cpu;
  Shape shape = sphere(100);
  RayList rays = random_rays(50000);
  for (const Vec3f vertex : shape.positions) rays.add(vertex * 3.0f, -vertex);
  for (const std::vector<Instance>& instances : {{Instance{}}, scattered_instances(200)}) {
    const auto on = [&](Context& where) {
      const Scene scene(where, {std::make_shared<Mesh>(shape.on(where))}, instances);
      return cast_rays(where, scene, rays);
    };
    EXPECT_TRUE(on(context()) == on(cpu));
  }
}

TRILUME_ON_GPU(RaycastAcrossDevices);

}  // namespace
}  // namespace trilume
