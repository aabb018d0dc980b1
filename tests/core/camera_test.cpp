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

}  // namespace
}  // namespace trilume
