#include "trilume/render/ray_bundle.h"

#include <numbers>

#include "trilume/render/render.h"

#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using testing::Each;
using testing::ElementsAre;
using RayBundles = DeviceTest;

TEST_P(RayBundles, PinholeRaysAreThoseOfTheMapsEvenFarFromZero) {
  Mesh mesh = sphere(20).on(context());
  mesh.origin = {4e8, 0, -7e7};
  const Scene scene(context(), std::move(mesh));
  const Camera camera = make_camera(context(), scene, {.width = 61, .height = 43});
  const Rendering maps = render(context(), scene, camera, {.color = false, .depth = true});
  const RayBundle rays = pinhole_rays(context(), camera);
  EXPECT_EQ(rays.image_width, 61);
  EXPECT_EQ(download(raycast(context(), scene, rays).t), download(maps.depth.values()));
}

TEST_P(RayBundles, PinholeRaysProjectBackToTheirPixels) {
  const Camera camera{
      .width = 9,
      .height = 5,
      .fx = 20,
      .fy = 30,
      .cx = 3.25,
      .cy = 1,
      .world_to_camera = Matrix4::translation({1, 2, 3}) * Matrix4::rotation({10, 70, -40})};
  const RayBundle rays = pinhole_rays(context(), camera);
  const auto origins = download(rays.origins);
  const auto directions = download(rays.directions);
  ASSERT_EQ(rays.size(), 45);
  for (int i = 0; i < 45; ++i) {
    const Vec3d p =
        transform_point(camera.world_to_camera, origins[i] + cast<double>(directions[i]) * 7.0);
    const Vec3d seen{20 * p.x / p.z + 3.25, 30 * p.y / p.z + 1, p.z};
    EXPECT_LT(length(seen - cast<double>(Vec3i{i % 9, i / 9, 7})), 1e-5) << i;
  }
}

TEST_P(RayBundles, OrthographicRaysStartOnTheCamerasPlane) {
  // The camera looks down from z = 5, with y up in the picture.
  const Matrix4 pose = Matrix4::rotation({180, 0, 0}) * Matrix4::translation({0, 0, -5});
  const RayBundle rays = orthographic_rays(context(), {3, 2, 1.5, pose});
  EXPECT_THAT(download(rays.origins),
              ElementsAre(Vec3d{-1.5, 0.75, 5}, Vec3d{0, 0.75, 5}, Vec3d{1.5, 0.75, 5},
                          Vec3d{-1.5, -0.75, 5}, Vec3d{0, -0.75, 5}, Vec3d{1.5, -0.75, 5}));
  EXPECT_THAT(download(raycast(context(), {context(), cube().on(context())}, rays).t),
              ElementsAre(INFINITY, 4, INFINITY, INFINITY, 4, INFINITY));
}

TEST_P(RayBundles, ALidarMeasuresTheWallsOfARoom) {
  const Lidar lidar{
      .elevations = even_elevations(-90, 30, 5),
      .azimuth_steps = 50,
      .azimuth_start = 5,
      .azimuth_sweep = -200,
      .sensor_to_world = Matrix4::translation({0.5, 0, 0.25}) * Matrix4::rotation({0, 0, 20})};
  EXPECT_THAT(lidar.elevations, ElementsAre(-90, -60, -30, 0, 30));
  EXPECT_THAT(even_elevations(-10, 20, 1), ElementsAre(5));
  const Scene room(context(), cube().on(context()));
  const auto range = download(raycast(context(), room, lidar_rays(context(), lidar)).t);
  ASSERT_EQ(range.size(), 250);
  for (int i = 0; i < 250; ++i) {
    const double up = lidar.elevations[i / 50] * std::numbers::pi / 180;
    const double around = (25 - 4 * (i % 50)) * std::numbers::pi / 180;
    const Vec3d d{std::cos(up) * std::cos(around), std::cos(up) * std::sin(around), std::sin(up)};
    const auto to_wall = [](double from, double step) {
      return (1 - (step > 0 ? from : -from)) / std::fabs(step);
    };
    EXPECT_NEAR(range[i], std::min({to_wall(0.5, d.x), to_wall(0, d.y), to_wall(0.25, d.z)}), 1e-5);
  }
}

TEST_P(RayBundles, BundlesMoveInPlace) {
  RayBundle rays = lidar_rays(context(), {.elevations = {0}, .azimuth_steps = 2});
  translate(context(), {1e9 + 0.25, 0, 0}, rays);
  EXPECT_THAT(download(rays.origins), Each(Vec3d{1e9 + 0.25, 0, 0}));
  EXPECT_THAT(download(rays.directions), ElementsAre(Vec3f{1, 0, 0}, Vec3f{-1, 0, 0}));
  rotate_about(context(), {1e9, 0, 0}, {0, 0, 90}, rays);
  EXPECT_THAT(download(rays.origins), Each(Vec3d{1e9, 0.25, 0}));
  EXPECT_THAT(download(rays.directions), ElementsAre(Vec3f{0, 1, 0}, Vec3f{0, -1, 0}));
  rotate(context(), {90, 0, 0}, rays);
  EXPECT_THAT(download(rays.origins), Each(Vec3d{1e9, 0, 0.25}));
  EXPECT_THAT(download(rays.directions), ElementsAre(Vec3f{0, 0, 1}, Vec3f{0, 0, -1}));
}

TEST_P(RayBundles, ImpossibleSensorsAndMovesAreRefused) {
  const auto refuses = [&](const Lidar& lidar, const std::string& message) {
    EXPECT_THAT([&] { lidar_rays(context(), lidar); }, throws<ArgumentError>(message));
  };
  refuses({}, "no elevations");
  refuses({.elevations = {0, 91}}, "row 1 of elevations is 91");
  refuses({.elevations = {0}, .azimuth_steps = 0}, "azimuth_steps");
  refuses({.elevations = {0}, .sensor_to_world = Matrix4::scaling({2, 2, 2})}, "not a rotation");
  EXPECT_THAT([&] { pinhole_rays(context(), {}); }, throws<ArgumentError>("the size 0x0"));
  EXPECT_THAT([&] { orthographic_rays(context(), {2, 2}); }, throws<ArgumentError>("pixel_size"));
  RayBundle none;
  translate(context(), {1, 0, 0}, none);
  EXPECT_THAT([&] { rotate(context(), {NAN, 0, 0}, none); }, throws<ArgumentError>("not finite"));
}

TRILUME_ON_EACH_DEVICE(RayBundles);

}  // namespace
}  // namespace trilume
