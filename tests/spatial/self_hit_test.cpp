// By default, a ray does not hit the surface that it starts on.

#include "trilume/spatial/distance.h"
#include "trilume/spatial/sample.h"

#include "spatial/queries.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;

class SelfHit : public DeviceTest {
 protected:
  /// Expects each query to find this many crossings along every ray.
  template <class Real>
  void expect_crossings(const Scene& scene, const std::vector<Vec3<Real>>& origins,
                        const std::vector<Vec3f>& directions, int crossings) {
    const auto starts = upload(origins);
    const auto ways = upload(directions);
    for (const int width : {0, 16}) {
      const BasicRays<Real> rays{.origins = starts, .directions = ways, .image_width = width};
      const auto faults = [&](const auto& results, const auto& is_right) {
        return std::ssize(origins) - std::ranges::count_if(download(results), is_right);
      };
      EXPECT_EQ(
          faults(raycast_count(context(), scene, rays), [&](int n) { return n == crossings; }), 0);
      EXPECT_EQ(faults(raycast_any(context(), scene, rays), [&](int n) { return n == crossings; }),
                0);
      EXPECT_EQ(faults(raycast(context(), scene, rays).triangle,
                       [&](int triangle) { return (triangle >= 0) == (crossings > 0); }),
                0);
      EXPECT_EQ(raycast_all(context(), scene, rays).hits.t.size(), crossings * std::ssize(origins));
    }
  }

  /// From a convex solid round `center`, rays outward hit nothing and rays inward its far side.
  template <class Real>
  void expect_convex(const Scene& scene, const std::vector<Vec3<Real>>& points, Vec3d center = {}) {
    std::vector<Vec3f> outward;
    std::vector<Vec3f> inward;
    for (const Vec3<Real> point : points) {
      outward.push_back(cast<float>(cast<double>(point) - center));
      inward.push_back(-outward.back());
    }
    expect_crossings(scene, points, outward, 0);
    expect_crossings(scene, points, inward, 1);
  }

  template <class Real = float>
  std::vector<Vec3<Real>> samples_of(const Scene& scene) {
    return download(sample_surface<Real>(context(), scene, 300).point);
  }
};

TEST_P(SelfHit, SampledPointsAtAnyScale) {
  for (const float scale : {1.0f, 1e-25f, 3e15f}) {
    Shape shape = sphere(8);
    for (Vec3f& p : shape.positions) p = p * scale;
    const Scene scene = make_scene(context(), shape);
    expect_convex(scene, samples_of(scene));
  }
}

TEST_P(SelfHit, VerticesEdgesAndClosestPoints) {
  const Shape shape = sphere(8);
  const Scene scene = make_scene(context(), shape);
  std::vector<Vec3f> points =
      download(distance(context(), scene, upload(random_points(200))).point);
  for (const Vec3i t : shape.triangles) {
    points.push_back(shape.positions[t.x]);
    points.push_back((shape.positions[t.x] + shape.positions[t.y]) * 0.5f);
  }
  expect_convex(scene, points);
}

TEST_P(SelfHit, EarlierHits) {
  Shape slab = cube();  // Its top is the plane z = 0, where a point has no rounding of its own.
  for (Vec3f& p : slab.positions) p.z -= 1;
  for (const auto& [shape, center] : {std::pair{sphere(8), Vec3d{}}, {slab, {0, 0, -1}}}) {
    const Scene scene = make_scene(context(), shape);
    RayList rays;
    const Vec3f eye{3.1f, -4.3f, 5.2f};
    for (const Vec3f target : random_points(500, 0.5f)) rays.add(eye, normalized(target - eye));
    const std::vector<float> t = cast_rays(context(), scene, rays).t;
    std::vector<Vec3f> points;
    for (std::size_t i = 0; i < t.size(); ++i) {
      if (std::isfinite(t[i])) points.push_back(eye + rays.directions[i] * t[i]);
    }
    expect_convex(scene, points, center);
  }
}

TEST_P(SelfHit, GrazingRays) {
  const Matrix4 turn = Matrix4::rotation({20, 30, 40});
  for (const Shape& shape : {cube(), sphere(8)}) {
    const Scene scene = make_scene(context(), shape, {{0, turn}});
    const SurfaceSamples samples = sample_surface<float>(context(), scene, 300);
    const auto rays_at = [&](float slope) {
      RayList rays{.origins = download(samples.point)};
      for (const Vec3f normal : download(samples.normal))
        rays.directions.push_back(normalized(cross(normal, Vec3f{1, 2, 3})) + normal * slope);
      return rays;
    };
    for (const float slope : {1e-2f, 1e-3f})
      expect_crossings(scene, rays_at(slope).origins, rays_at(slope).directions, 0);

    // A flatter ray can reach its face's edge before it has risen by one step, and then it truly
    // touches the next face, at that edge.
    const HitList hits = cast_rays(context(), scene, rays_at(1e-5f));
    const std::vector<std::int32_t> own = download(samples.triangle);
    for (std::size_t i = 0; i < own.size(); ++i) {
      const Crossing crossing{.u = hits.uv[i].x, .v = hits.uv[i].y};
      ASSERT_NE(hits.triangle[i], own[i]);
      ASSERT_LT(crossing.inset(), 1e-5);
    }
  }
}

TEST_P(SelfHit, InstancesNearAndFar) {
  const Matrix4 shape = Matrix4::rotation({20, 30, 40}) * Matrix4::scaling({-2, 0.1, 1});
  const Vec3d near{30.1, -7.7, 0.3};
  const Scene placed = make_scene(context(), sphere(8), {{0, Matrix4::translation(near) * shape}});
  expect_convex(placed, samples_of(placed), near);

  const Vec3d far{5e5 + 0.1, 4e6 + 0.2, 0.3};
  const Instance away{0, Matrix4::translation(far) * shape};
  const Scene alone = make_scene(context(), sphere(8), {away});
  const std::vector<Vec3d> points = samples_of<double>(alone);
  expect_convex(alone, points, far);
  expect_convex(make_scene(context(), sphere(8), {{}, away}), points, far);
}

TEST_P(SelfHit, Float32OriginsInASceneThatNeedsFloat64) {
  const Vec3d center{3000.1, 5000.2, 0};
  const Instance away{0, Matrix4::translation(center)};
  const Scene alone = make_scene(context(), sphere(8), {away});
  const std::vector<Vec3f> points = samples_of(alone);
  expect_convex(alone, points, center);
  const Instance aside{0, Matrix4::scaling({1e-3, 1e-3, 1e-3})};
  expect_convex(make_scene(context(), sphere(8), {aside, away}), points, center);
}

TEST_P(SelfHit, AThinWallIsStillHit) {
  for (const float scale : {1.0f, 0x1p-40f, 0x1p30f}) {
    const float gap = 30 * 0x1p-23f * scale;
    Shape wall = cube();
    for (Vec3f& p : wall.positions) p = {p.x * scale, p.y * scale, p.z > 0 ? scale + gap : scale};
    RayList rays;
    for (const Vec3f p : random_points(64, 0.9f))
      rays.add({p.x * scale, p.y * scale, scale}, {0, 0, 1});
    EXPECT_THAT(cast_rays(context(), make_scene(context(), wall), rays).t, Each(gap));
  }
}

TEST_P(SelfHit, AnExplicitTMinCountsEveryHit) {
  const Scene scene = make_scene(context(), cube());
  RayList rays;
  rays.add({0.5f, 0.25f, 1}, {0, 0, -1});
  const auto t_with = [&](const Rays& options) {
    return cast_rays(context(), scene, rays, options).t;
  };
  EXPECT_EQ(Rays{}.t_min, 0);
  EXPECT_THAT(t_with({}), ElementsAre(2));
  EXPECT_THAT(t_with({.t_min = 0}), ElementsAre(0));
  EXPECT_THAT(t_with({.intervals = upload<Vec2f>({{0, 9}})}), ElementsAre(0));
  EXPECT_THAT(t_with({.intervals = upload<Vec2f>({{-1, 9}})}), ElementsAre(0));
  const auto by_default = upload<Vec2f>({{past_own_surface, 9}});
  EXPECT_THAT(t_with({.intervals = by_default}), ElementsAre(2));
  EXPECT_THAT(t_with({.t_min = 0, .intervals = by_default}), ElementsAre(0));
}

TEST_P(SelfHit, NeighbouringRaysGiveTheBitsOfSingleOnes) {
  // These origins lie from well within the tolerance to well beyond it, on both sides of a face.
  const Scene scene = make_scene(context(), cube());
  RayList rays;
  for (int i = 0; i < 256; ++i)
    rays.add({0.3f, 0.2f, 1 + static_cast<float>(i % 64 - 20) * 0x1p-23f}, {0.1f, 0.1f, -1});
  const HitList together = cast_rays(context(), scene, rays, {.image_width = 16});
  EXPECT_THAT(together.t, Contains(testing::Lt(1e-4)));
  EXPECT_THAT(together.t, Contains(testing::Gt(1)));
  for (int i = 0; i < 64; ++i) {
    RayList one;
    one.add(rays.origins[i], rays.directions[i]);
    ASSERT_EQ(cast_rays(context(), scene, one).t[0], together.t[i]);
  }
}

TRILUME_ON_EACH_DEVICE(SelfHit);

}  // namespace
}  // namespace trilume
