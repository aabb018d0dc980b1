#include <numbers>

#include "ar/overlay_fixture.h"
#include "core/math/vec2.h"

namespace trilume::ar {
namespace {

/// Returns the pose of a poster that lies so many degrees off the lens's axis, toward an azimuth,
/// and is turned by `tilt` from facing the camera.
Matrix4 pose_off_axis(double degrees, double azimuth, double distance, Vec3d tilt) {
  return Matrix4::rotation({0, 0, azimuth}) * Matrix4::rotation({0, degrees, 0}) *
         facing_pose(tilt, {0, 0, distance});
}

/// The frame's longer side spans about 250 degrees.
class FisheyeTracking : public DeviceTest {
 protected:
  Augmenter tracker() {
    return {context(), ImageView(poster.picture()), nullptr, {.calibration = camera}};
  }

  void expect_found(Augmenter& augmenter, const Matrix4& pose) {
    const Sighting seen = augmenter.track(context(), poster.frame({.pose = pose}));
    ASSERT_TRUE(seen.found);
    EXPECT_LT(mean_distance(seen.corners, poster.corners(pose)), 0.3);
    EXPECT_LT(degrees_between(seen.pose.matrix(), pose), 0.4);
    EXPECT_LT(length(seen.pose.tvec - transform_point(pose, {})), 1e-3);
    EXPECT_LT(length(project(seen, {0, 0, 0.03}) - poster.project(pose, {0, 0, 0.03})), 0.5);
  }

  const Calibration camera{
      800, 480, 190, 192, 401, 238, {-0.02, 4e-3, -3e-4, 2e-5}, LensModel::fisheye, 0.8};
  const Poster poster{camera};
};

TEST_P(FisheyeTracking, FindsTheTargetAnywhereInTheField) {
  Augmenter augmenter = tracker();
  for (const Matrix4& pose :
       {pose_off_axis(100, 10, 0.3, {20, -15, 40}), pose_off_axis(90, 195, 0.28, {-25, 10, 200}),
        pose_off_axis(45, 60, 0.25, {30, 20, -70}), pose_off_axis(10, 0, 0.06, {5, -10, 10})}) {
    SCOPED_TRACE(transform_point(pose, {}).z);
    expect_found(augmenter, pose);
  }
}

TEST_P(FisheyeTracking, FollowsTheTargetBehindTheCamera) {
  Augmenter augmenter = tracker();
  for (int k = 0; k < 8; ++k) {
    SCOPED_TRACE(k);
    expect_found(augmenter, pose_off_axis(76 + 4 * k, 170 + k, 0.3, {25, 2.0 * k, 3.0 * k}));
  }
}

TEST_P(FisheyeTracking, TakesCornersOnBothSidesOfARightAngle) {
  const Matrix4 first = pose_off_axis(88, -15, 0.25, {20, -15, 10});
  Augmenter augmenter(context(), poster.corners(first), nullptr,
                      {.target_width = 0.1995, .calibration = camera});
  expect_found(augmenter, first);
  expect_found(augmenter, pose_off_axis(92, -13, 0.25, {22, -15, 12}));
  EXPECT_NEAR(augmenter.target_size().y, 0.1495, 1e-6);
}

TEST_P(FisheyeTracking, TheOptionsMustAgreeOnTheLens) {
  EXPECT_THAT(
      [&] { validate(AugmenterOptions{.calibration = camera, .lens = LensModel::pinhole}); },
      throws<ArgumentError>("lens contradicts"));
  EXPECT_THAT([] { validate(AugmenterOptions{.lens = LensModel::fisheye}); },
              throws<ArgumentError>("without a calibration or a focal length"));
  Augmenter equidistant(context(), {}, nullptr, {.focal = 100, .lens = LensModel::fisheye});
  const Sighting seen = equidistant.sighting_at(context(), {.tvec = {1, 0, -1}}, 601, 401);
  EXPECT_NEAR(project(seen, {}).x, 300 + 100 * 0.75 * std::numbers::pi, 1e-9);
  EXPECT_TRUE(std::isnan(project(seen, {-0.9, 0, 0}).x));
}

TRILUME_ON_EACH_DEVICE(FisheyeTracking);

/// The lens is equidistant, and the frame's corners lie beyond its field.
class FisheyeOverlay : public OverlayTest {
 protected:
  FisheyeOverlay() { camera = {width, height, 70, 70, 159.5, 119.5, {}, LensModel::fisheye}; }

  Vec3d ray_through(int x, int y) const {
    const double angle = std::hypot(x - camera.cx, y - camera.cy) / camera.fx;
    const double azimuth = std::atan2(y - camera.cy, x - camera.cx);
    return {std::sin(angle) * std::cos(azimuth), std::sin(angle) * std::sin(azimuth),
            std::cos(angle)};
  }

  /// A ball fills the cone of rays round its centre, whatever the lens.
  void expect_ball(const Picture& picture, Vec3d center, double radius, double tolerance) const {
    int inside = 0;
    for (int i = 0; i < width * height; ++i) {
      const Vec3d ray = ray_through(i % width, i / width);
      const double beyond =
          std::acos(dot(ray, normalized(center))) - std::asin(radius / length(center));
      if (std::fabs(beyond) < tolerance) continue;
      ASSERT_EQ(picture.has_model_at(i % width, i / width), beyond < 0) << i;
      inside += beyond < 0 ? 1 : 0;
    }
    EXPECT_GT(inside, 200);
  }
};

TEST_P(FisheyeOverlay, ABallFillsItsConeAtAnyAngle) {
  Augmenter augmenter = augmenter_of(make_icosphere(context(), 1, 4), {.size = 0.1, .color = red});
  for (const Matrix4& pose :
       {pose_off_axis(0, 0, 0.25, {-40, 0, 0}), pose_off_axis(90, 20, 0.3, {-40, 10, 0}),
        pose_off_axis(112, 175, 0.3, {30, 0, 0}), pose_off_axis(60, 0, 0.12, {-20, 0, 0})})
    expect_ball(draw(augmenter, pose), transform_point(pose, {0, 0, 0.05}), 0.05, 1.0 / 70);
}

TEST_P(FisheyeOverlay, TheShadowFallsAlongTheLight) {
  const Matrix4 pose = pose_off_axis(90, 0, 0.3, {});
  const Picture picture =
      draw(make_icosphere(context(), 1, 3),
           {.size = 0.06, .translate = {0, 0, 0.05}, .color = red, .light = {0, -1, 1}}, pose);
  const Poster lens(camera, 8);
  EXPECT_LT(picture.at(lens.project(pose, {0, 0.08, 0})).y, ground - 25);
  EXPECT_GT(picture.at(lens.project(pose, {0, -0.08, 0})).y, ground - 10);
  EXPECT_EQ(picture.at(0, 0), (Vec3i{ground, ground, ground}));
}

TEST_P(FisheyeOverlay, ASoftModelStandsBehindTheCamera) {
  const Matrix4 pose = pose_off_axis(105, 0, 0.25, {-30, 0, 0});
  Augmenter augmenter =
      augmenter_of(make_icosphere(context(), 1, 3),
                   {.size = 0.1, .color = red, .soft = SoftModelOptions{.spacing = 0.015}});
  draw(augmenter, pose);
  expect_ball(draw(augmenter, pose, 0.03), transform_point(pose, {0, 0, 0.05}), 0.05, 0.05);
}

TRILUME_ON_EACH_DEVICE(FisheyeOverlay);

}  // namespace
}  // namespace trilume::ar
