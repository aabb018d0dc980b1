#include <algorithm>
#include <functional>
#include <map>
#include <numbers>
#include <random>

#include "trilume/ar/augmenter.h"

#include "support/device_test.h"
#include "support/poster.h"

namespace trilume::ar {
namespace {

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

/// Noisy, and under a light that swells and fades.
Shot shot_at(const std::optional<Matrix4>& pose, int frame) {
  return {.pose = pose,
          .exposure = {0.8 + 0.3 * std::sin(0.4 * frame), 10, 3, static_cast<unsigned>(frame)}};
}

/// Of each frame, which must be found.
struct Errors {
  std::vector<double> corners;
  std::vector<double> degrees;
  std::vector<double> metres;
  Sighting last;
};

class TargetTracking : public DeviceTest {
 protected:
  Augmenter tracker(const AugmenterOptions& options = {.focal = 640}) {
    return {context(), ImageView(poster.picture()), nullptr, options};
  }

  Errors follow(Augmenter augmenter, int frames, const std::function<Shot(int)>& shot_of) {
    Errors errors;
    for (int k = 0; k < frames; ++k) {
      const Shot shot = shot_of(k);
      const Sighting seen = errors.last = augmenter.track(context(), poster.frame(shot));
      EXPECT_EQ(seen.found, shot.pose.has_value()) << "frame " << k;
      if (!seen.found || !shot.pose) continue;
      errors.corners.push_back(mean_distance(seen.corners, poster.corners(*shot.pose)));
      errors.degrees.push_back(degrees_between(seen.pose.matrix(), *shot.pose));
      errors.metres.push_back(length(seen.pose.tvec - transform_point(*shot.pose, {})));
    }
    return errors;
  }

  Poster poster{plain_camera(640, 480, 640)};
};

TEST_P(TargetTracking, FollowsAWavedPosterThroughNoiseAndChangingExposure) {
  const Errors errors = follow(tracker(), 24, [](int k) { return shot_at(waving_pose(2 * k), k); });
  EXPECT_LT(median_of(errors.corners), 0.05);
  EXPECT_LT(std::ranges::max(errors.corners), 0.15);
  EXPECT_LT(std::ranges::max(errors.degrees), 0.1);
  EXPECT_LT(std::ranges::max(errors.metres), 2e-4);
}

TEST_P(TargetTracking, AThirdMayBeCovered) {
  const Errors errors = follow(tracker(), 16, [](int k) {
    Shot shot = shot_at(waving_pose(2 * k), k);
    shot.covered = k % 8 < 6 ? 1 / 3.0 : 0;
    return shot;
  });
  EXPECT_LT(median_of(errors.corners), 0.1);
  EXPECT_LT(std::ranges::max(errors.degrees), 0.25);
}

TEST_P(TargetTracking, BearsMotionBlurWithAThirdCovered) {
  const Errors errors = follow(tracker(), 30, [](int k) {
    Shot shot = shot_at(waving_pose(k), k);
    shot.sweep = {waving_pose(k - 0.5), waving_pose(k + 0.5)};
    shot.covered = k >= 15 ? 1 / 3.0 : 0;
    return shot;
  });
  EXPECT_LT(median_of(errors.corners), 0.25);
  EXPECT_LT(std::ranges::max(errors.corners), 1);
  EXPECT_LT(median_of(errors.degrees), 0.2);
}

TEST_P(TargetTracking, IsFoundAtOnceWhereverItReturns) {
  const std::array poses{
      facing_pose({0, 0, 180}, {0.1, 0.05, 0.6}), facing_pose({62, 0, 40}, {-0.05, 0, 0.45}),
      facing_pose({20, -30, -100}, {0.3, -0.2, 1.1}), facing_pose({10, 20, 10}, {0.02, 0, 0.16}),
      facing_pose({-20, 55, 250}, {0, 0.08, 0.5})};
  const Errors errors = follow(tracker(), 10, [&](int k) {
    return shot_at(k % 2 == 0 ? std::nullopt : std::optional(poses[k / 2]), k);
  });
  EXPECT_LT(median_of(errors.corners), 0.1);
  EXPECT_LT(std::ranges::max(errors.degrees), 0.5);
}

TEST_P(TargetTracking, IsNeverWrongAsItLeavesTheFrameAndComesBack) {
  Augmenter augmenter = tracker();
  for (int k = 0; k <= 28; ++k) {
    const double x = 0.4 - 0.018 * std::abs(k - 14);
    const Matrix4 pose = facing_pose({-30, 10, 5}, {x, 0, 0.5});
    const Sighting seen = augmenter.track(context(), poster.frame(shot_at(pose, k)));
    // The frame's edge is at 0.25 m.
    EXPECT_TRUE(x < 0.27 ? seen.found : x < 0.35 || !seen.found) << x;
    if (seen.found) {
      EXPECT_LT(mean_distance(seen.corners, poster.corners(pose)), 2) << x;
    } else {
      EXPECT_TRUE(std::isnan(seen.corners[0].x) && std::isnan(seen.pose.tvec.z));
    }
  }
}

TEST_P(TargetTracking, HoldsStillUnderAStillCamera) {
  Augmenter augmenter = tracker();
  const Sighting first = augmenter.track(context(), poster.frame(shot_at(waving_pose(9), 0)));
  for (int k = 1; k < 10; ++k) {
    const Sighting seen = augmenter.track(context(), poster.frame(shot_at(waving_pose(9), k)));
    EXPECT_LT(mean_distance(seen.corners, first.corners), 0.06);
  }
}

TEST_P(TargetTracking, APosterMayFaceTheCameraExactly) {
  const Matrix4 pose = facing_pose({}, {0, 0, 0.4});
  const Errors errors = follow(tracker(), 4, [&](int k) { return shot_at(pose, k); });
  EXPECT_LT(std::ranges::max(errors.degrees), 0.2);
  EXPECT_NEAR(std::fabs(errors.last.pose.rvec.x), std::numbers::pi, 0.005);

  Augmenter guessing = tracker({});
  EXPECT_TRUE(guessing.track(context(), poster.frame({pose})).found);
  EXPECT_FALSE(guessing.knows_focal());
}

TEST_P(TargetTracking, EstimatesTheFocalLength) {
  for (const double focal : {420.0, 900.0}) {
    poster = Poster(plain_camera(640, 480, focal));
    const Errors errors =
        follow(tracker({}), 6, [](int k) { return shot_at(waving_pose(3 * k), k); });
    EXPECT_NEAR(errors.last.calibration.fy / focal, 1, 0.01);
    EXPECT_LT(errors.degrees.back(), 0.3);
  }
}

TEST_P(TargetTracking, TakesALensAndATargetsWidth) {
  const Calibration camera{640, 480, 520, 530, 340, 230, {-0.27, 0.08, 0.002, -0.001}};
  poster = Poster(camera);
  const auto pose_of = [](int k) {
    return facing_pose({-35, 15, 20}, {0.16 - 0.01 * k, 0.1, 0.45});
  };
  const Errors errors =
      follow(tracker({.calibration = camera}), 3, [&](int k) { return shot_at(pose_of(k), k); });
  EXPECT_LT(std::ranges::max(errors.corners), 0.1);
  EXPECT_LT(std::ranges::max(errors.degrees), 0.1);
  const Vec2<double> top = project(errors.last, {0.02, 0.03, 0.1});
  const Vec2<double> expected = poster.project(pose_of(2), {0.02, 0.03, 0.1});
  EXPECT_LT(std::hypot(top.x - expected.x, top.y - expected.y), 0.2);

  const Sighting wide = tracker({.target_width = 2, .calibration = camera})
                            .track(context(), poster.frame({pose_of(0)}));
  EXPECT_NEAR(wide.pose.tvec.z, 4.5, 0.002);
}

TEST_P(TargetTracking, TakesCornersInTheFirstFrame) {
  Augmenter augmenter(context(), poster.corners(waving_pose(0)));
  EXPECT_TRUE(std::isnan(augmenter.target_size().y));
  augmenter.track(context(), poster.frame(shot_at(waving_pose(0), 0)));
  augmenter.track(context(), poster.frame({}));
  const Sighting seen = augmenter.track(context(), poster.frame(shot_at(waving_pose(40), 1)));
  EXPECT_LT(mean_distance(seen.corners, poster.corners(waving_pose(40))), 0.15);
  EXPECT_LT(degrees_between(seen.pose.matrix(), waving_pose(40)), 0.5);
  EXPECT_NEAR(augmenter.target_size().y, 0.15, 0.002);
}

TEST_P(TargetTracking, NeverFindsWhatIsNotThere) {
  Augmenter augmenter = tracker();
  GrayFrame mirrored = poster.frame({waving_pose(0)});
  for (auto row = mirrored.pixels.begin(); row != mirrored.pixels.end(); row += mirrored.width)
    std::reverse(row, row + mirrored.width);
  const GrayFrame blank{640, 480, std::vector<std::uint8_t>(std::size_t{640} * 480, 90)};
  for (const GrayFrame& frame : {mirrored, blank, poster.frame({}), Scenery(350).frame(640, 480)}) {
    EXPECT_TRUE(augmenter.track(context(), poster.frame({waving_pose(0)})).found);
    EXPECT_FALSE(augmenter.track(context(), frame).found);
  }
  const GrayFrame dot{1, 1, {7}};
  EXPECT_FALSE(tracker().track(context(), dot).found);
}

/// Lines of letters, each of 3 by 4 random dots.
GrayFrame page_of(unsigned seed) {
  std::mt19937 random(seed);
  GrayFrame page{400, 300, std::vector<std::uint8_t>(std::size_t{400} * 300, 240)};
  for (int top = 20; top < 280; top += 24) {
    for (int left = 16; left < 380; left += 11) {
      const bool is_blank = random() % 7 == 0;
      const auto half = is_blank ? 0 : random();
      const auto dots = is_blank ? 0 : half | random();
      for (int i = 0; i < 9 * 12; ++i)
        page.at(left + i % 9, top + i / 9) = (dots >> (i / 27 * 3 + i % 9 / 3) & 1) != 0 ? 30 : 240;
    }
  }
  return page;
}

TEST_P(TargetTracking, TellsLinesAndPagesOfTextApart) {
  poster = Poster(plain_camera(640, 480, 640), page_of(1));
  // Each jerk is of a whole number of lines.
  const Errors errors = follow(tracker(), 8, [](int k) {
    constexpr std::array lines{0, 0, 1, 1, 3, 3, 0, 0};
    return shot_at(facing_pose({-15, 10, 0}, {0, 0.012 * lines.at(k), 0.5}), k);
  });
  EXPECT_LT(std::ranges::max(errors.corners), 0.2);

  Augmenter augmenter = tracker();
  for (const unsigned seed : {2, 3, 4}) {
    EXPECT_TRUE(augmenter.track(context(), poster.frame({waving_pose(0)})).found);
    const Poster other(plain_camera(640, 480, 640), page_of(seed));
    EXPECT_FALSE(augmenter.track(context(), other.frame({waving_pose(0)})).found);
  }
}

TEST_P(TargetTracking, TakesAnyTypeOfPixelAndOpacity) {
  // Black ink of varying opacity.
  std::vector<std::uint16_t> ink;
  for (const std::uint8_t gray : poster.picture().pixels)
    ink.insert(ink.end(), {0, static_cast<std::uint16_t>(257 * (255 - gray))});
  Augmenter augmenter(context(), ImageView(ink.data(), 400, 300, 2, Device::cpu()));
  const GrayFrame frame = poster.frame({waving_pose(0)});
  const std::vector<float> floats(frame.pixels.begin(), frame.pixels.end());
  const Sighting seen = augmenter.track(context(), {floats.data(), 640, 480, 1, Device::cpu()});
  EXPECT_LT(mean_distance(seen.corners, poster.corners(waving_pose(0))), 0.1);
}

GrayFrame painted(const std::function<double(int, int)>& shade) {
  GrayFrame picture{400, 300};
  for (int i = 0; i < 400 * 300; ++i)
    picture.pixels.push_back(static_cast<std::uint8_t>(std::lround(shade(i % 400, i / 400))));
  return picture;
}

TEST_P(TargetTracking, LeavesATransparentGroundOut) {
  GrayFrame page = page_of(1);
  GrayFrame texture = Scenery(350).frame(400, 300, {.radians = 2});
  const Matrix4 pose = facing_pose({-20, 15, 30}, {0, 0, 0.36});
  // Each ground is a plain grey, plus a share of the texture.
  const auto expect_found = [&](int ink, const std::vector<std::pair<int, double>>& grounds) {
    std::vector<std::uint16_t> target;
    for (std::size_t i = 0; i < page.pixels.size(); ++i) {
      const bool is_ink = page.pixels[i] < 128;
      target.push_back(static_cast<std::uint16_t>(257 * (is_ink ? ink : texture.pixels[i])));
      target.push_back(is_ink ? 65535 : 0);
    }
    Augmenter augmenter(context(), ImageView(target.data(), 400, 300, 2, Device::cpu()));
    for (const auto& ground : grounds) {
      const Poster print(
          plain_camera(480, 360, 640), painted([&](int x, int y) {
            return page.at(x, y) < 128 ? ink : ground.first + ground.second * texture.at(x, y);
          }));
      const Sighting seen = augmenter.track(context(), print.frame(shot_at(pose, 0)));
      EXPECT_LT(mean_distance(seen.corners, print.corners(pose)), 0.3)
          << ink << " on " << ground.first;
    }
    const Poster other(plain_camera(480, 360, 640), page_of(2));
    EXPECT_FALSE(augmenter.track(context(), other.frame({pose})).found);
  };
  expect_found(255, {{0, 0.7}, {20, 0}, {200, 0}});
  expect_found(0, {{70, 0.7}, {255, 0}, {60, 0}});
  expect_found(128, {{20, 0}, {240, 0}});
}

TEST_P(TargetTracking, IsLostWhileWhatShowsLeavesThePoseOpen) {
  GrayFrame scene = poster.picture();
  const auto smooth_step = [](double x) { return 30 + 200 * std::clamp(x + 0.5, 0.0, 1.0); };
  const std::map<std::string, std::function<double(int, int)>> patterns{
      {"an ellipse",
       [&](int x, int y) { return smooth_step(std::hypot(x - 280, 1.3 * (y - 150)) - 100); }},
      {"rings",
       [](int x, int y) { return 128 + 100 * std::sin(std::hypot(x - 280, y - 150) / 3); }},
      {"stripes", [](int x, int y) { return 128 + 100 * std::sin((x + 0.3 * y) / 3); }},
      {"dots", [&](int x, int y) {
         return smooth_step(std::hypot(std::fmod(x, 29.5) - 15, std::fmod(y, 29.5) - 15) - 7);
       }}};
  for (const auto& [name, pattern] : patterns) {
    SCOPED_TRACE(name);
    // The scene at the left fixes the pose, until it is hidden. The shift is the dots' period.
    const auto print = [&](bool has_scene) {
      return Poster(plain_camera(400, 300, 640), painted([&](int x, int y) {
                      return x >= 150 ? pattern(x, y) : has_scene ? scene.at(x, y) : 230;
                    }));
    };
    const Poster whole = print(true);
    const Matrix4 first = facing_pose({}, {0, 0, 0.42});
    const Matrix4 shifted = facing_pose({}, {-0.01475, 0, 0.42});
    Augmenter augmenter(context(), whole.corners(first));
    EXPECT_TRUE(augmenter.track(context(), whole.frame(shot_at(first, 0))).found);
    EXPECT_FALSE(augmenter.track(context(), print(false).frame(shot_at(shifted, 1))).found);
    const Sighting seen = augmenter.track(context(), whole.frame(shot_at(shifted, 2)));
    EXPECT_LT(mean_distance(seen.corners, whole.corners(shifted)), 0.3);
  }
}

TEST_P(TargetTracking, ASymmetricPictureKeepsItsWayUp) {
  GrayFrame half = poster.picture();
  poster = Poster(plain_camera(400, 300, 500), painted([&](int x, int y) {
                    return y < 150 ? half.at(x, y) : half.at(399 - x, 299 - y);
                  }));
  // Each step is a jump, after which the target has to be searched for.
  const Errors errors = follow(tracker({.focal = 500}), 5, [](int k) {
    return shot_at(facing_pose({0, 0, 60.0 * k}, {k % 2 * 0.06 - 0.03, 0, 0.5}), k);
  });
  EXPECT_LT(std::ranges::max(errors.corners), 0.3);
}

TEST_P(TargetTracking, ARecordingGetsOneFocalLengthFromAllItsFrames) {
  poster = Poster(plain_camera(400, 300, 700));
  const auto pose_of = [](int k) { return facing_pose({-8.0 * k, 0, 0}, {0, 0, 0.5}); };
  Augmenter augmenter = tracker({});
  for (int k = 0; k < 5; ++k)
    augmenter.track_ahead(context(), poster.frame(k == 2 ? Shot{} : shot_at(pose_of(k), k)));
  const std::vector<Sighting> sightings = augmenter.take_sightings();
  ASSERT_EQ(sightings.size(), 5);
  EXPECT_FALSE(sightings[2].found);
  EXPECT_NEAR(sightings[0].calibration.fy, 700, 4);
  for (const int k : {0, 1, 3, 4}) {
    EXPECT_EQ(sightings[k].calibration, sightings[0].calibration);
    EXPECT_NEAR(sightings[k].pose.tvec.z, 0.5, 0.003);
  }
  EXPECT_TRUE(augmenter.take_sightings().empty());
}

TEST_P(TargetTracking, RefusesATargetThatCannotBeTracked) {
  const auto refusal = [&](int width, int height, const std::function<int(int, int)>& shade) {
    GrayFrame picture{width, height};
    for (int i = 0; i < width * height; ++i)
      picture.pixels.push_back(static_cast<std::uint8_t>(shade(i % width, i / width)));
    return [this, picture] { Augmenter(context(), ImageView(picture)); };
  };
  const auto of_poster = [&](int x, int y) { return poster.picture().pixels[y * 400 + x]; };
  const auto refused = throws<ArgumentError>;
  EXPECT_THAT(refusal(400, 300, [](int, int) { return 128; }),
              refused("too little texture: 0 clear"));
  EXPECT_THAT(refusal(400, 300, [](int x, int y) { return 128 + (x * 7919 + y * x * 31) % 5; }),
              refused("too little texture"));
  EXPECT_THAT(refusal(400, 300, [](int x, int) { return x / 20 % 2 * 200; }),
              refused("too little texture"));
  EXPECT_THAT(refusal(400, 300, [](int x, int y) { return (x / 40 + y / 40) % 2 * 200; }),
              refused("does not repeat"));
  EXPECT_THAT(refusal(400, 300, [&](int x, int y) { return y < 40 ? of_poster(x, y) : 128; }),
              refused("one spot or strip"));
  EXPECT_THAT(refusal(400, 20, of_poster), refused("too small"));
}

TEST_P(TargetTracking, RefusesBadCornersFramesAndCameras) {
  const auto refused = throws<ArgumentError>;
  const GrayFrame frame = poster.frame({});
  const auto with = [&](const TargetCorners& corners) {
    return [=, this] { Augmenter(context(), corners).track(context(), frame); };
  };
  EXPECT_THAT(with({{{9, 9}, {9, 200}, {200, 200}, {200, 9}}}), refused("run the other way"));
  EXPECT_THAT(with({{{9, 9}, {200, 9}, {9, 200}, {200, 200}}}), refused("cross"));
  EXPECT_THAT(with({{{9, 9}, {700, 9}, {200, 200}, {9, 200}}}), refused("700,9 is outside"));
  EXPECT_THAT([&] { tracker({.focal = 35}); }, refused("not millimetres"));
  EXPECT_THAT([&] { Augmenter(context(), {}).track(context(), frame); }, refused("no target"));

  Augmenter augmenter = tracker({.calibration = plain_camera(1280, 960, 1280)});
  const Sighting seen = augmenter.track(context(), poster.frame({waving_pose(0)}));
  EXPECT_EQ(seen.calibration, plain_camera(640, 480, 640));
  EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr("it is scaled")));
  EXPECT_THAT([&] { augmenter.track(context(), poster.picture()); },
              refused("400x300, but the first is 640x480"));
  const auto calibrated = [&](int width, int height) {
    return [=, this] {
      Augmenter(context(), {}, nullptr, {.calibration = plain_camera(width, height, 640)})
          .sighting_at(context(), {}, 640, 480);
    };
  };
  EXPECT_THAT(calibrated(480, 640), refused("turned as these are"));
  EXPECT_THAT(calibrated(1280, 720), refused("another shape"));
}

TRILUME_ON_EACH_DEVICE(TargetTracking);

class TargetTrackingOnGpu : public TargetTracking {};

TEST_P(TargetTrackingOnGpu, GivesTheSameNumbersAsTheCpu) {
  Context cpu;
  Augmenter on_cpu(cpu, ImageView(poster.picture()));
  Augmenter on_gpu = tracker({});
  for (int k = 0; k < 8; ++k) {
    Shot shot = shot_at(waving_pose(k), k);
    shot.sweep = {waving_pose(k - 0.1 * k), waving_pose(k + 0.1 * k)};
    const GrayFrame frame = poster.frame(shot);
    const Sighting expected = on_cpu.track(cpu, frame);
    const Sighting seen = on_gpu.track(context(), frame);
    EXPECT_EQ(seen.corners, expected.corners);
    EXPECT_EQ(seen.pose.rvec, expected.pose.rvec);
  }
}

TRILUME_ON_GPU(TargetTrackingOnGpu);

TEST(Pose, IsOpenCvsRotationVector) {
  // A third of a turn about the diagonal takes x to y.
  const double part = 2 * std::numbers::pi / 3 / std::numbers::sqrt3;
  EXPECT_LT(length(transform_point(Pose{{part, part, part}, {0, 0, 5}}.matrix(), {1, 0, 0}) -
                   Vec3d{0, 1, 5}),
            1e-12);
  for (const Vec3d degrees : {Vec3d{},
                              {180, 0, 0},
                              {0, 180, 0},
                              {0, 0, 180},
                              {179.9999, 0, 90},
                              {1e-7, 0, 0},
                              {30, -70, 200}}) {
    const Matrix4 matrix = Matrix4::rotation(degrees);
    const Pose pose = Pose::from_matrix(matrix);
    EXPECT_LE(length(pose.rvec), std::numbers::pi + 1e-12);
    EXPECT_LT(
        length(transform_point(pose.matrix(), {1, 2, 3}) - transform_point(matrix, {1, 2, 3})),
        1e-12);
  }
  EXPECT_THAT([] { Pose::from_matrix(Matrix4::scaling({2, 2, 2})); },
              throws<ArgumentError>("a rotation"));
}

}  // namespace
}  // namespace trilume::ar
