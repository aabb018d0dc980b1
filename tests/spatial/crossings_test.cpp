#include <tuple>

#include "spatial/queries.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using testing::Each;
using testing::ElementsAre;

class Crossings : public DeviceTest {
 protected:
  std::vector<std::int32_t> count(const Scene& scene, const RayList& list,
                                  const Rays& options = {}) {
    return download(raycast_count(context(), scene, DeviceRays(context(), list).view(options)));
  }

  /// Compares all three queries on each ray that passes near no edge.
  void expect_brute_force(const Shape& shape, const std::vector<Instance>& instances,
                          const RayList& list, const Rays& options) {
    const Scene scene = make_scene(context(), shape, instances);
    const DeviceRays on_device(context(), list);
    const Rays rays = on_device.view(options);
    const std::vector<std::uint8_t> any = download(raycast_any(context(), scene, rays));
    const std::vector<std::int32_t> counts = download(raycast_count(context(), scene, rays));
    const AllHits all = raycast_all(context(), scene, rays);
    const std::vector<Index> offsets = download(all.offsets);
    const HitList hits = HitList::of(context(), all.hits);
    std::size_t compared = 0;
    for (std::size_t r = 0; r < list.origins.size(); ++r) {
      std::vector<std::tuple<int, int>> expected;
      const auto crossing = [&](int instance, int triangle) {
        return cross_plane(shape, instances[instance].transform, triangle, list.origins[r],
                           list.directions[r]);
      };
      bool is_clear = true;
      for (int instance = 0; instance < std::ssize(instances); ++instance) {
        for (int triangle = 0; triangle < std::ssize(shape.triangles); ++triangle) {
          const Crossing c = crossing(instance, triangle);
          const double margin = std::min({c.inset(), c.t - rays.t_min, rays.t_max - c.t});
          is_clear = is_clear && std::fabs(margin) > 1e-4;
          if (margin > 0) expected.emplace_back(instance, triangle);
        }
      }
      ASSERT_EQ(offsets[r + 1] - offsets[r], counts[r]);
      if (!is_clear) continue;
      compared += expected.size();
      ASSERT_EQ(any[r], expected.empty() ? 0 : 1) << "ray " << r;
      std::vector<std::tuple<int, int>> found;
      for (Index k = offsets[r]; k < offsets[r + 1]; ++k) {
        found.emplace_back(hits.instance[k], hits.triangle[k]);
        const Crossing c = crossing(hits.instance[k], hits.triangle[k]);
        ASSERT_NEAR(hits.t[k], c.t, 1e-4);
        ASSERT_NEAR(hits.uv[k].y, c.v, 1e-3);
        ASSERT_TRUE(k == offsets[r] || hits.t[k - 1] <= hits.t[k]);
      }
      std::ranges::sort(found);
      ASSERT_EQ(found, expected) << "ray " << r;
    }
    EXPECT_GT(compared, 100);
  }
};

TEST_P(Crossings, AnyCountAndAllMatchBruteForce) {
  const Shape cloud = random_triangles(600, 0.4f, 3);
  expect_brute_force(cloud, {{}}, random_rays(400), {});
  expect_brute_force(cloud, {{}}, random_rays(400), {.t_min = 0.5f, .t_max = 0.9f});
  expect_brute_force(cloud, {{}}, picture_rays(32, false), {.image_width = 32});
  expect_brute_force(cube(), {{}}, picture_rays(64, true), {.t_min = 1, .image_width = 64});
  expect_brute_force(sphere(4), scattered_instances(40), random_rays(400), {});
  expect_brute_force(sphere(4), scattered_instances(40), picture_rays(32, false),
                     {.image_width = 32});
}

TEST_P(Crossings, ASharedEdgeOrVertexCountsOnce) {
  for (const Shape& shape : {cube(), sphere(on_gpu() ? 200 : 30)}) {
    const RayList rays = rays_through_seams(shape);
    EXPECT_THAT(count(make_scene(context(), shape), rays), Each(1));
    EXPECT_THAT(count(make_scene(context(), shape, {{0, Matrix4::scaling({-1, 1, 1})}}), rays),
                Each(1));
  }
}

TEST_P(Crossings, ATriangleThatIsCutIntoPiecesCountsOnce) {
  const Shape rod = diagonal_rod(200, 0.3f);
  const Scene scene = make_scene(context(), rod);
  EXPECT_GT(scene.size_bytes(), 500 * rod.triangles.size());
  expect_brute_force(rod, {{}}, random_rays(500), {});
  expect_brute_force(rod, {{}}, picture_rays(48, false), {.image_width = 48});

  // The rays run from the axis to where the triangles' pieces meet, however many pieces there are.
  RayList rays;
  for (int count = 2; count < 100; ++count) {
    for (int k = 1; k < count; ++k) {
      const float share = static_cast<float>(k) / static_cast<float>(count);
      const Vec3f origin = Vec3f{1, 1, 1} * (2 * share - 1);
      const Vec3i t = rod.triangles[4 * count];
      const Vec3f start = rod.positions[t.x] * 0.5f + rod.positions[t.y] * 0.5f;
      rays.add(origin, start * (1 - share) + rod.positions[t.z] * share - origin);
    }
  }
  EXPECT_THAT(count(scene, rays), Each(1));
}

TEST_P(Crossings, RaysAlongACubesFacesAndEdgesCrossAnEvenNumberOfTimes) {
  const Scene scene = make_scene(context(), cube());
  const auto lattice = [](int k) {
    return cast<float>(Vec3i{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1});
  };
  for (int through = 0; through < 27; ++through) {
    RayList rays;
    for (int toward = 0; toward < 27; ++toward) {
      if (toward != 13) rays.add(lattice(through) - lattice(toward) * 4.0f, lattice(toward));
    }
    EXPECT_THAT(count(scene, rays), Each(testing::AnyOf(2, through == 13 ? 2 : 0)));
  }
}

TEST_P(Crossings, CoincidentTrianglesComeInTheirOwnOrder) {
  Shape stack{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {}};
  stack.triangles.resize(20000, {0, 1, 2});
  RayList rays;
  rays.add({5, 5, 1}, {0, 0, -1});
  rays.add({0.25f, 0.25f, 1}, {0, 0, -1});
  rays.add({NAN, 0, 0}, {0, 0, -1});
  const AllHits all =
      raycast_all(context(), make_scene(context(), stack), DeviceRays(context(), rays).view());
  EXPECT_THAT(download(all.offsets), ElementsAre(0, 0, 20000, 20000));
  EXPECT_TRUE(std::ranges::equal(download(all.hits.triangle), std::views::iota(0, 20000)));
}

TEST_P(Crossings, EmptyScenesAndBatches) {
  const Scene nothing(context(), {}, {});
  EXPECT_THAT(count(nothing, random_rays(3)), ElementsAre(0, 0, 0));
  EXPECT_THAT(
      download(raycast_any(context(), nothing, DeviceRays(context(), random_rays(2)).view())),
      ElementsAre(0, 0));
  EXPECT_THAT(download(raycast_all(context(), make_scene(context(), cube()), Rays{}).offsets),
              ElementsAre(0));
  EXPECT_THAT(
      [&] { raycast_count(context(), nothing, DeviceRays(context(), random_rays(2)).view(), {}); },
      throws<ArgumentError>("raycast_count: crossings has 0 rows, but origins has 2"));
}

TRILUME_ON_EACH_DEVICE(Crossings);

}  // namespace
}  // namespace trilume
