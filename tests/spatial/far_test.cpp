// Rays and points from far away, and instances that lie far apart.

#include "trilume/spatial/distance.h"

#include "spatial/queries.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;

class FarQueries : public DeviceTest {
 protected:
  /// Returns the point of the cube that a hit's triangle and uv name.
  static Vec3d point_of(const HitList& hits, std::size_t i) {
    const Shape shape = cube();
    const Vec3i t = shape.triangles.at(hits.triangle[i]);
    const Vec3f a = shape.positions[t.x];
    return cast<double>(a + (shape.positions[t.y] - a) * hits.uv[i].x +
                        (shape.positions[t.z] - a) * hits.uv[i].y);
  }

  /// Aims rays from `eye` at the top of the cube that is centred on `center`.
  void expect_top_of_cube(const Scene& scene, Vec3d eye, Vec3d center, int instance,
                          double tolerance) {
    std::vector<Vec3d> targets;
    std::vector<Vec3d> directions;
    for (const Vec3f p : random_points(64, 0.9f)) {
      targets.push_back({p.x, p.y, 1});
      directions.push_back(center + targets.back() - eye);
    }
    const auto origins = upload(std::vector(targets.size(), eye));
    const auto ways = upload(directions);
    for (const int width : {0, 16}) {
      const Rays64 rays{.origins = origins, .image_width = width, .directions64 = ways};
      const HitList hits = HitList::of(context(), raycast(context(), scene, rays));
      ASSERT_THAT(hits.instance, Each(instance));
      EXPECT_THAT(hits.t, Each(FloatNear(1, 1e-6f)));
      EXPECT_THAT(download(raycast_any(context(), scene, rays)), Each(1));
      ASSERT_THAT(download(raycast_count(context(), scene, rays)), Each(2));
      const HitList all = HitList::of(context(), raycast_all(context(), scene, rays).hits);
      for (std::size_t i = 0; i < targets.size(); ++i) {
        ASSERT_LT(length(point_of(hits, i) - targets[i]), tolerance) << i;
        ASSERT_EQ(std::tie(all.t[2 * i], all.triangle[2 * i]),
                  std::tie(hits.t[i], hits.triangle[i]));
      }
    }
  }
};

TEST_P(FarQueries, Float64RaysKeepTheirAim) {
  const Scene mesh = make_scene(context(), cube());
  const Scene placed = make_scene(context(), cube(), {{0, Matrix4::translation({9, 0, 0})}, {}});
  for (const double range : {1e4, 1e8, 1e12}) {
    const Vec3d eye = Vec3d{0.267, 0.535, 0.802} * range;
    expect_top_of_cube(mesh, eye, {}, 0, 1e-5 + 1e-15 * range);
    expect_top_of_cube(placed, eye, {}, 1, 1e-5 + 1e-15 * range);
  }
}

TEST_P(FarQueries, Float32RaysAreTakenAsExact) {
  RayList rays;
  rays.add({0.5f, 0.25f, 1e19f}, {0, 0, -1});
  rays.add({0.5f, 0.25f, 3e38f}, {0, 0, -3});
  rays.add({0.5f, 0x1p40f, 0x1p41f}, {0, -1, -2});
  rays.add({1.001f, 0.25f, 1e19f}, {0, 0, -1});
  rays.add({0.5f, 0.25f, 1e19f}, {0, 0, 1});
  const HitList hits = cast_rays(context(), make_scene(context(), cube()), rays);
  ASSERT_THAT(hits.t, ElementsAre(1e19f, 3e38f / 3, 0x1p40f, INFINITY, INFINITY));
  EXPECT_LT(length(point_of(hits, 0) - Vec3d{0.5, 0.25, 1}), 1e-6);
  EXPECT_LT(length(point_of(hits, 1) - Vec3d{0.5, 0.25, 1}), 1e-6);
  EXPECT_LT(length(point_of(hits, 2) - Vec3d{0.5, 0.5, 1}), 1e-6);
}

TEST_P(FarQueries, TheIntervalMovesWithTheRay) {
  const Scene scene = make_scene(context(), cube());
  RayList rays;
  rays.add({0.5f, 0.25f, 1e9f}, {0, 0, -1});
  const DeviceRays on_device(context(), rays);
  const auto count = [&](const Rays& options) {
    return download(raycast_count(context(), scene, on_device.view(options)))[0];
  };
  EXPECT_EQ(count({.t_max = 1e9f - 64}), 0);
  EXPECT_EQ(count({.t_max = 1e9f}), 1);
  EXPECT_EQ(count({.t_min = 1e9f}), 1);
  EXPECT_EQ(count({.t_min = 1e9f + 64}), 0);

  // From a moderate range, a hit's own t still selects it.
  for (const Vec3f target : random_points(20, 0.9f)) {
    RayList one;
    one.add({100, 200, 700}, target - Vec3f{100, 200, 700});
    const HitList hit = cast_rays(context(), scene, one);
    EXPECT_EQ(cast_rays(context(), scene, one, {.t_min = hit.t[0], .t_max = hit.t[0]}), hit);
    EXPECT_GT(cast_rays(context(), scene, one, {.t_min = std::nextafter(hit.t[0], 9.0f)}).t[0],
              hit.t[0]);
  }
}

TEST_P(FarQueries, DirectionsOfAnyLength) {
  const auto origins = upload(std::vector(5, Vec3f{0.5f, 0.25f, 5}));
  const auto directions = upload<Vec3d>(
      {{0, 0, -0x1p-120}, {0, 0, -0x1p120}, {0, 0, -1e-42}, {0, 0, -1e-200}, {0, 0, -1e200}});
  const HitList hits =
      HitList::of(context(), raycast(context(), make_scene(context(), cube()),
                                     Rays{.origins = origins, .directions64 = directions}));
  EXPECT_THAT(hits.t, ElementsAre(0x1p122f, 0x1p-118f, INFINITY, INFINITY, 0));
  for (std::size_t i = 0; i < hits.t.size(); ++i)
    EXPECT_LT(length(point_of(hits, i) - Vec3d{0.5, 0.25, 1}), 1e-6);
}

TEST_P(FarQueries, TheLargestSceneIsHitFromBeyondIt) {
  Shape shape = cube();
  for (Vec3f& p : shape.positions) p = p * 0x1p59f;
  RayList rays;
  for (const float z : {0x1p60f, 0x1p62f, 0x1p64f, 0x1p70f}) rays.add({1, 2, z}, {0, 0, -0x1p59f});
  EXPECT_THAT(cast_rays(context(), make_scene(context(), shape), rays).t,
              ElementsAre(1, 7, 31, 2047));
}

TEST_P(FarQueries, AFarPointHasADistanceAndAClosestPoint) {
  const Scene scene = make_scene(context(), cube());
  const auto points =
      upload<Vec3d>({{0.5, 0.25, 1e19}, {-3e30, 4e30, 1e25}, {1e300, 1e300, -1e300}});
  const Distances64 found = distance(context(), scene, points, {.is_signed = true});
  EXPECT_THAT(download(found.distance), ElementsAre(1e19f, 5e30f, INFINITY));
  EXPECT_THAT(download(found.point),
              ElementsAre(Vec3d{0.5, 0.25, 1}, Vec3d{-1, 1, 1}, Vec3d{1, 1, -1}));
  EXPECT_THAT(download(distance(context(), scene, points, {.max_distance = 4.5e30}).distance),
              ElementsAre(1e19f, INFINITY, INFINITY));
  EXPECT_THAT(download(contains(context(), scene, points)), Each(0));
}

TEST_P(FarQueries, InstancesFarApartKeepTheirDetail) {
  for (const double range : {1e4, 4e6, 1e10}) {
    SCOPED_TRACE(range);
    const Vec3d center{range / 8 + 0.123, range + 0.456, -range / 2 - 0.789};
    const Scene scene = make_scene(context(), cube(), {{}, {0, Matrix4::translation(center)}});
    EXPECT_TRUE(scene.needs_float64());
    const double tolerance = 2e-6 + 1e-15 * range;
    expect_top_of_cube(scene, center + Vec3d{1, 2, 4}, center, 1, tolerance);
    expect_top_of_cube(scene, {0, 0, 5}, center, 1, tolerance);
    expect_top_of_cube(scene, center * -1.0 + Vec3d{0, 0, range}, {}, 0, tolerance);

    const auto points = upload<Vec3d>({center + Vec3d{0.1, 1.1, 0.2}, {0.1, 1.1, 0.2}});
    const Distances64 found = distance(context(), scene, points);
    EXPECT_THAT(download(found.distance), Each(FloatNear(0.1f, static_cast<float>(tolerance))));
    EXPECT_THAT(length(download(found.point)[0] - center - Vec3d{0.1, 1, 0.2}),
                DoubleNear(0, tolerance));
  }
  EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_P(FarQueries, TheNearerOfTwoFarInstancesWinsThoughTheirTIsOne) {
  const auto at = [](double z) { return Instance{0, Matrix4::translation({0, 0, z})}; };
  const Scene scene = make_scene(context(), cube(), {at(1e9 + 0.01), at(1e9), at(1e9), at(-9)});
  RayList rays;
  rays.add({0.5f, 0.25f, 0}, {0, 0, 1});
  EXPECT_THAT(cast_rays(context(), scene, rays).instance, ElementsAre(1));
  const DeviceRays on_device(context(), rays);
  const AllHits all = raycast_all(context(), scene, on_device.view());
  EXPECT_THAT(download(all.hits.instance), ElementsAre(1, 2, 0, 1, 2, 0));
}

TRILUME_ON_EACH_DEVICE(FarQueries);

}  // namespace
}  // namespace trilume
