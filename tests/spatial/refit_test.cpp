#include "trilume/spatial/distance.h"

#include "spatial/queries.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;

class Refit : public DeviceTest {
 protected:
  void move(Mesh& mesh, const Shape& to) {
    copy(context(), host_view(to.positions), mesh.positions.view());
  }

  /// Comparing with a new scene is enough: other tests compare that with brute force, and answers
  /// never depend on the BVH.
  void expect_like_new(const Scene& scene, const Shape& shape,
                       const std::vector<Instance>& instances) {
    const Scene fresh = make_scene(context(), shape, instances);
    const RayList rays = random_rays(3000);
    const HitList hits = cast_rays(context(), scene, rays);
    EXPECT_THAT(hits.triangle, testing::Contains(testing::Ge(0)));
    EXPECT_TRUE(hits == cast_rays(context(), fresh, rays));
    EXPECT_EQ(scene.bounds(), fresh.bounds());
    const std::vector<Vec3f> points = random_points(30);
    const std::vector<float> found = download(distance(context(), scene, upload(points)).distance);
    for (std::size_t i = 0; i < points.size(); ++i) {
      ASSERT_NEAR(found[i], brute_closest(shape, instances, cast<double>(points[i])).distance,
                  1e-6);
    }
  }
};

TEST_P(Refit, FollowsVerticesWhereverTheyGo) {
  for (const int count : {1, 2, 9, 2000}) {
    for (const std::vector<Instance>& instances : {{Instance{}}, scattered_instances(8)}) {
      const auto mesh = std::make_shared<Mesh>(random_triangles(count, 0.01f, 1).on(context()));
      Scene scene(context(), {mesh}, instances);
      for (const std::uint32_t seed : {2, 3}) {
        const Shape moved = random_triangles(count, count < 10 ? 0.9f : 0.1f, seed);
        move(*mesh, moved);
        seed == 2 ? scene.refit(context()) : scene.refit(context(), 0);
        expect_like_new(scene, moved, instances);
      }
    }
  }
}

TEST_P(Refit, PiecesOfSliversFollowTheirTriangles) {
  Shape shape = diagonal_rod(100, 0.1f);
  const auto mesh = std::make_shared<Mesh>(shape.on(context()));
  Scene scene(context(), {mesh});
  shape.positions = random_points(static_cast<int>(shape.positions.size()), 1);
  move(*mesh, shape);
  scene.refit(context());
  expect_like_new(scene, shape, {{}});
}

TEST_P(Refit, FollowsTransforms) {
  const Shape shape = sphere(5);
  for (const int count : {1, 30}) {
    Scene scene = make_scene(context(), shape, std::vector<Instance>(count));
    for (const std::vector<Instance>& instances :
         {scattered_instances(count), std::vector<Instance>(count)}) {
      std::vector<Matrix4> transforms(count);
      std::ranges::transform(instances, transforms.begin(), &Instance::transform);
      scene.set_transforms(context(), transforms);
      expect_like_new(scene, shape, instances);
    }
  }
}

TEST_P(Refit, SignsFollowToo) {
  Shape shape = sphere(10);
  const auto mesh = std::make_shared<Mesh>(shape.on(context()));
  Scene scene(context(), {mesh}, {{}, {0, Matrix4::translation({10, 0, 0})}});
  const auto inside = [&] {
    return download(contains(context(), scene,
                             upload<Vec3f>({{0, 0, 0}, {0, 0, 2}, {10, 0, 0}, {5, 0, 0}}),
                             SignRule::winding));
  };
  EXPECT_THAT(inside(), ElementsAre(1, 0, 1, 0));
  for (Vec3f& p : shape.positions) p.z *= 3;
  move(*mesh, shape);
  scene.refit(context());
  EXPECT_THAT(inside(), ElementsAre(1, 1, 1, 0));
  scene.set_transforms(context(), {{}, Matrix4::translation({5, 0, 0})});
  EXPECT_THAT(inside(), ElementsAre(1, 1, 0, 1));
}

TEST_P(Refit, ABadChangeIsNamedAndCanBeMended) {
  Shape shape = cube();
  const auto mesh = std::make_shared<Mesh>(shape.on(context()));
  Scene scene(context(), {mesh, std::make_shared<Mesh>()}, {{}});
  for (const auto& [value, message] :
       {std::pair{NAN, "refit: mesh 0: row 5 of positions is not finite"}, {1e20f, "1e+20"}}) {
    shape.positions[5].y = value;
    move(*mesh, shape);
    EXPECT_THAT([&] { scene.refit(context()); }, throws<ArgumentError>(message));
  }
  move(*mesh, cube());
  scene.refit(context());
  EXPECT_THAT([&] { scene.refit(context(), 2); }, throws<ArgumentError>("no mesh 2"));
  EXPECT_THAT([&] { scene.set_transforms(context(), {}); },
              throws<ArgumentError>("transforms has 0 rows"));
  EXPECT_THAT([&] { scene.set_transforms(context(), {Matrix4::scaling({1, 0, 1})}); },
              throws<ArgumentError>("instance 0 is singular"));
  expect_like_new(scene, cube(), {{}});
  mesh->triangles = {};
  EXPECT_THAT([&] { scene.refit(context()); }, throws<ArgumentError>("was built with 12"));
}

TEST_P(Refit, TakesNewPositionsOrKeepsTheOldOnes) {
  Shape shape = cube();
  const auto mesh = std::make_shared<Mesh>(shape.on(context()));
  Scene scene(context(), {mesh});
  for (Vec3f& p : shape.positions) p.z *= 0.5f;
  scene.refit(context(), *mesh, upload(shape.positions));
  expect_like_new(scene, shape, {{}});

  const Buffer<Vec3f> nans = upload(std::vector(8, Vec3f{NAN, 0, 0}));
  EXPECT_THAT([&] { scene.refit(context(), *mesh, nans); }, throws<ArgumentError>("not finite"));
  EXPECT_THAT([&] { scene.refit(context(), *mesh, nans.view().subview(0, 7)); },
              throws<ArgumentError>("refit: positions has 7 rows, but the mesh has 8"));
  Mesh other = shape.on(context());
  EXPECT_THAT([&] { scene.refit(context(), other, other.positions); },
              throws<ArgumentError>("not one of the scene's"));
  EXPECT_EQ(download(mesh->positions), shape.positions);
  expect_like_new(scene, shape, {{}});
}

TEST_P(Refit, TakesTheCoordinatesOfAFarMesh) {
  const Vec3d center{5e6, 0, 0};
  const Shape shape = cube();
  const auto scaled = [&](double factor) {
    std::vector<Vec3d> coordinates(shape.positions.size());
    std::ranges::transform(shape.positions, coordinates.begin(),
                           [&](Vec3f p) { return center + factor * cast<double>(p); });
    return upload(coordinates);
  };
  const auto mesh = std::make_shared<Mesh>(shape.on(context()));
  shift_to_origin(context(), *mesh, scaled(0x1p-6));
  Scene scene(context(), {mesh});
  EXPECT_EQ(scene.bounds().max.x, center.x + 0x1p-6);
  scene.refit(context(), *mesh, scaled(0x1p-7));
  EXPECT_EQ(scene.bounds().max.x, center.x + 0x1p-7);
}

TRILUME_ON_EACH_DEVICE(Refit);

}  // namespace
}  // namespace trilume
