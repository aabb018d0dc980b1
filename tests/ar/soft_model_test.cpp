#include "ar/overlay/soft_model.h"

#include <functional>
#include <numbers>

#include "trilume/mesh/transform.h"

#include "ar/overlay_fixture.h"

namespace trilume::ar {
namespace {

class SoftModel : public OverlayTest {
 protected:
  /// A cube of 8 cm on the target, after the frames.
  softbody::Points after(int frames, const SoftModelOptions& soft,
                         const std::function<std::optional<Matrix4>(double time)>& pose_at) {
    const auto cube = std::make_shared<Mesh>(make_box(context(), {0.08, 0.08, 0.08}));
    transform(context(), Matrix4::translation({0, 0, 0.04}), *cube);
    ar::SoftModel model(context(), cube, {.soft = soft});
    for (int k = 0; k <= frames; ++k) {
      const std::optional<Matrix4> pose = pose_at(k / 30.0);
      pose ? model.advance(context(),
                           {.found = true, .pose = Pose::from_matrix(*pose), .calibration = camera},
                           k / 30.0)
           : model.pause();
    }
    return model.simulation().points(context(), 0);
  }

  /// The mean displacement of the top layer, and its turn about z in radians.
  std::pair<Vec3f, float> top_of(const softbody::Points& points) {
    const std::vector<Vec3f> rest = download(points.rest);
    const std::vector<Vec3f> now = download(points.position);
    Vec3f shift{};
    Vec2f turn{};
    float count = 0;
    for (std::size_t i = 0; i < rest.size(); ++i) {
      if (rest[i].z < 0.065f) continue;
      shift += now[i] - rest[i];
      turn = {turn.x + cross(rest[i], now[i]).z,
              turn.y + rest[i].x * now[i].x + rest[i].y * now[i].y};
      ++count;
    }
    return {shift / count, std::atan2(turn.x, turn.y)};
  }

  const SoftModelOptions glued{.young = 3e4, .spacing = 0.016};
  const Matrix4 start = facing_pose({-50, 0, 0}, {0, 0, 0.5});
};

TEST_P(SoftModel, StartsAtRestAndFeelsNoSteadyMotionOrJump) {
  const Vec3f still = top_of(after(0, glued, [&](double) { return start; })).first;
  EXPECT_LT(still.z, -3e-4f);
  const Vec3f moved = top_of(after(9, glued, [&](double time) -> std::optional<Matrix4> {
                        if (std::fabs(time - 0.2) < 0.01) return std::nullopt;
                        return Matrix4::translation({time < 0.2 ? time : -0.3, 0, 0}) * start;
                      })).first;
  EXPECT_LT(length(moved - still), 0.1f * -still.z);
}

// By the principle of equivalence, a steady acceleration is a tilt of gravity.
TEST_P(SoftModel, LeansUnderAccelerationAsOnASlope) {
  constexpr double degrees = 12;
  const Vec3f tilted =
      top_of(after(60, glued, [&](double time) {
        return start * Matrix4::rotation({0, degrees * std::min(time / 0.5, 1.0), 0});
      })).first;
  const Vec3f pushed =
      top_of(after(60, glued, [&](double time) {
        const double acceleration = -9.81 * std::sin(degrees * std::numbers::pi / 180);
        return start * Matrix4::translation({acceleration * time * time / 2, 0, 0});
      })).first;
  // Turning about y lowers the side of +x. Shear alone would give 0.4 mm.
  EXPECT_GT(tilted.x, 4e-4f);
  EXPECT_NEAR(pushed.x, tilted.x, 0.15f * tilted.x);
}

TEST_P(SoftModel, TwistsBackAsTheTargetStartsToSpin) {
  const float twist = top_of(after(6, glued, [&](double time) {
                        return start * Matrix4::rotation({0, 0, 1500 * time * time});
                      })).second;
  // A round shaft of its free height would twist by 0.01 radians.
  EXPECT_LT(twist, -0.007f);
  EXPECT_GT(twist, -0.02f);
}

TEST_P(SoftModel, ALooseBodySlidesOnlyWhereFrictionGivesWay) {
  SoftModelOptions loose = glued;
  loose.loose = true;
  const auto slide_at = [&](double degrees) {
    return top_of(after(30, loose,
                        [&](double time) {
                          return start *
                                 Matrix4::rotation({0, degrees * std::min(time / 0.5, 1.0), 0});
                        }))
        .first.x;
  };
  // Its friction of 0.8 holds to 39 degrees.
  EXPECT_LT(slide_at(20), 0.01f);
  EXPECT_GT(slide_at(50), 0.1f);
}

TEST_P(SoftModel, IsGluedAboveFeetThatAreTooThinForPoints) {
  const Mesh top = revolve(context(), {{0, 0}, {0.01, 0.5}, {0.4, 0.5}, {0.4, 1}, {0, 1}}, 12);
  Augmenter augmenter = augmenter_of(
      top, {.up = Vec3d{0, 1, 0}, .color = red, .soft = SoftModelOptions{.spacing = 0.012}});
  const Box3d rigid = draw(top, {.up = Vec3d{0, 1, 0}, .color = red}, start).bounds();
  EXPECT_NEAR(draw(augmenter, start).bounds().min.y, rigid.min.y, 3);
}

TEST_P(SoftModel, IsDrawnAsItBends) {
  const Mesh post = make_box(context(), {1, 1, 2});
  Augmenter augmenter =
      augmenter_of(post, {.color = red, .soft = SoftModelOptions{.young = 2e4, .spacing = 0.0125}});
  const Matrix4 upright = facing_pose({-80, 0, 0}, {0, 0.05, 0.4});
  const Box3d before = draw(augmenter, upright).bounds();
  // The camera rolls, which leans the target and gravity apart.
  Picture picture;
  for (int k = 1; k <= 4; ++k)
    picture = draw(augmenter, upright * Matrix4::rotation({0, 5.0 * k, 0}), 0.1 * k);
  const Box3d rigid = draw(post, {.color = red}, upright * Matrix4::rotation({0, 20, 0})).bounds();
  EXPECT_NEAR(before.center().x, camera.cx, 1);
  EXPECT_GT(picture.bounds().max.x, rigid.max.x + 3);
  EXPECT_NEAR(picture.bounds().min.x, rigid.min.x, 2);
}

TRILUME_ON_EACH_DEVICE(SoftModel);

}  // namespace
}  // namespace trilume::ar
