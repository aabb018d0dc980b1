#include "trilume/core/camera.h"

#include <gtest/gtest.h>

#include "trilume/core/error.h"

#include "core/camera/distortion.h"

namespace trilume {
namespace {

constexpr CameraMatrix some_intrinsics{{{500, 0, 320}, {0, 400, 240}, {0, 0, 1}}};

TEST(PinholeCamera, ProjectsWhatIsInFront) {
  Camera camera{.world_to_camera = Matrix4::translation({0, 0, 3})};
  camera.set_intrinsics(some_intrinsics);
  EXPECT_EQ(camera.intrinsics(), some_intrinsics);
  EXPECT_EQ(camera.project({1, -2, 1}), (Vec2<double>{445, 40}));
  EXPECT_TRUE(std::isnan(camera.project({1, -2, -3}).x));
}

TEST(PinholeCamera, RefusesAnyOtherFormOfK) {
  for (const int element : {1, 3, 6, 7, 8}) {
    CameraMatrix k = some_intrinsics;
    k[element / 3][element % 3] = 0.5;
    EXPECT_THROW(Camera().set_intrinsics(k), ArgumentError) << element;
  }
}

TEST(LensDistortion, FollowsTheRadialModelUpToItsFold) {
  Camera camera;
  camera.set_intrinsics(some_intrinsics);
  const auto lens = Distortion<double>::of(camera, {-0.25});
  // x' = x - x^3 / 4, which takes 0.5 to 0.46875, and peaks at 0.77 where x^2 = 4/3.
  EXPECT_EQ(lens.distort({570, 240}), (Vec2<double>{554.375, 240}));
  EXPECT_NEAR(lens.undistort({554.375, 240}).x, 570, 1e-4);
  EXPECT_TRUE(std::isnan(lens.undistort({320 + 500 * 0.8, 240}).x));
}

TEST(LensDistortion, AFisheyeFollowsItsClosedFormOnBothSidesOfARightAngle) {
  Camera camera;
  camera.set_intrinsics(some_intrinsics);
  const auto lens = Distortion<double>::of(camera, {-0.02, 4e-3, -3e-4, 2e-5}, true, 3);
  for (int step = 0; step <= 70; ++step) {
    const double t = 0.037 * step;
    const Vec3d ray{std::sin(t) * std::cos(7 * t), std::sin(t) * std::sin(7 * t), std::cos(t)};
    const double d = t - 0.02 * std::pow(t, 3) + 4e-3 * std::pow(t, 5) - 3e-4 * std::pow(t, 7) +
                     2e-5 * std::pow(t, 9);
    const Vec2<double> pixel{320 + d * (500 * std::cos(7 * t) + 3 * std::sin(7 * t)),
                             240 + d * 400 * std::sin(7 * t)};
    EXPECT_LT(length(lens.fisheye_pixel(ray * 5) - pixel), 1e-10) << t;
    EXPECT_LT(length(normalized(lens.fisheye_ray(pixel)) - ray), 1e-11) << t;
    // An ideal camera that faces the ray has it at its principal point.
    EXPECT_LT(length(lens.facing(ray).undistort(pixel) - Vec2<double>{320, 240}), 1e-8) << t;
    EXPECT_LT(length(lens.facing(ray).distort({320, 240}) - pixel), 1e-9) << t;
    EXPECT_EQ(std::isnan(lens.undistort(pixel).x), ray.z < 0) << t;
  }
}

TEST(LensDistortion, AFisheyeHoldsUpToItsFold) {
  Camera camera;
  camera.set_intrinsics(some_intrinsics);
  // d = t - t^3 / 12 peaks at 4/3, where t = 2.
  const auto lens = Distortion<double>::of(camera, {-1.0 / 12}, true);
  EXPECT_NEAR(normalized(lens.fisheye_ray({320 + 500 * 1.314, 240})).z, std::cos(1.8), 1e-10);
  EXPECT_TRUE(std::isnan(lens.fisheye_ray({320 + 500 * 1.334, 240}).x));
}

}  // namespace
}  // namespace trilume
