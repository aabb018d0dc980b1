#include "trilume/mesh/transform.h"

#include "ar/overlay_fixture.h"

namespace trilume::ar {
namespace {

class Overlay : public OverlayTest {
 protected:
  /// Expects the model to fill the picture of a box in the target's coordinates.
  void expect_box(const Picture& picture, const Box3d& box, const Matrix4& pose) {
    const Poster lens(camera, 8);
    Box3d expected;
    for (int k = 0; k < 8; ++k) {
      const Vec2<double> pixel =
          lens.project(pose, box.min + box.size() * cast<double>(Vec3i{k & 1, k >> 1 & 1, k >> 2}));
      expected = merged(expected, Vec3d{pixel.x, pixel.y, 0});
    }
    EXPECT_LT(max_component(absolute(picture.bounds().min - expected.min)), 1.3);
    EXPECT_LT(max_component(absolute(picture.bounds().max - expected.max)), 1.3);
  }

  const Matrix4 aslant = facing_pose({-55, 0, 25}, {0.02, 0.04, 0.45});
  const Matrix4 from_above = facing_pose({}, {0, 0, 0.5});
};

TEST_P(Overlay, StandsFitsAndMovesTheModel) {
  Mesh brick = make_box(context(), {1, 4, 2});
  transform(context(), Matrix4::translation({5e6, 7e6, -300}), brick);
  brick.up = {0, 1, 0};
  expect_box(draw(brick, {.color = red}, aslant), {{-0.0125, -0.025, 0}, {0.0125, 0.025, 0.1}},
             aslant);
  expect_box(draw(brick,
                  {.up = Vec3d{0, 0, 1},
                   .rotate = {0, 0, 90},
                   .scale = 0.02,
                   .translate = {0.03, -0.02, 0.01},
                   .color = red},
                  aslant),
             {{-0.01, -0.03, 0.01}, {0.07, -0.01, 0.05}}, aslant);
  // The plane hides the lower half.
  expect_box(draw(make_box(context(), {0.04, 0.06, 0.1}), {.as_is = true, .color = red}, aslant),
             {{-0.02, -0.03, 0}, {0.02, 0.03, 0.05}}, aslant);
}

TEST_P(Overlay, FollowsTheLensDistortion) {
  camera = {width, height, 250, 260, 170, 115, {-0.27, 0.08, 0.002, -0.001}};
  const Matrix4 pose = facing_pose({-55, 0, 25}, {0.17, 0.13, 0.4});
  expect_box(draw(make_box(context(), {1, 1, 1}), {.size = 0.06, .color = red}, pose),
             {{-0.03, -0.03, 0}, {0.03, 0.03, 0.06}}, pose);
}

TEST_P(Overlay, EdgesAreCoveredByTheirArea) {
  // A black ball's outline is a circle, which the pixels round it share.
  const Picture picture =
      draw(make_icosphere(context(), 1, 5),
           {.size = 0.1, .color = Vec3f{}, .shadow = ShadowReach::none}, from_above);
  const double radius = 400 * std::tan(std::asin(0.05 / 0.45));
  const auto light = [](int byte) { return std::pow((byte / 255.0 + 0.055) / 1.055, 2.4); };
  int on_edge = 0;
  for (int i = 0; i < width * height; ++i) {
    const Vec2i pixel{i % width, i / width};
    const double beyond = std::hypot(pixel.x - camera.cx, pixel.y - camera.cy) - radius;
    if (beyond > 0.8) {
      ASSERT_EQ(picture.at(pixel.x, pixel.y), (Vec3i{ground, ground, ground}));
    } else if (std::fabs(beyond) < 0.3) {
      // The ball's rim has a sheen of up to a fifth of the ground's light.
      EXPECT_NEAR(light(picture.at(pixel.x, pixel.y).y) / light(ground), 0.55 + 0.9 * beyond, 0.2);
      ++on_edge;
    }
  }
  EXPECT_GT(on_edge, 100);
}

TEST_P(Overlay, TheShadowFallsAwayFromTheLight) {
  const Mesh ball = make_icosphere(context(), 1, 2);
  ModelOptions options{
      .size = 0.04, .translate = {0, 0, 0.08}, .color = red, .light = {-0.9, -0.5, 1}};
  const Poster lens(camera, 8);
  const auto gray_at = [&](const Picture& picture, double x, double y) {
    return picture.at(lens.project(from_above, {x, y, 0})).y;
  };
  // The ball's centre is 0.1 m up.
  const Picture picture = draw(ball, options, from_above);
  EXPECT_LT(gray_at(picture, 0.09, 0.05), 170);
  EXPECT_LT(gray_at(picture, 0.11, 0.05), 190);
  EXPECT_EQ(gray_at(picture, -0.09, -0.05), ground);
  EXPECT_EQ(gray_at(picture, 0.09, -0.05), ground);

  options.shadow = ShadowReach::target;
  const Picture clipped = draw(ball, options, from_above);
  EXPECT_EQ(gray_at(clipped, 0.09, 0.05), gray_at(picture, 0.09, 0.05));
  EXPECT_EQ(gray_at(clipped, 0.11, 0.05), ground);
}

/// A floor with a roof over the half where x is negative.
Mesh make_porch(Context& context) {
  const std::vector<Vec3f> positions{{-2, -2, 0}, {2, -2, 0}, {2, 2, 0}, {-2, 2, 0},
                                     {-2, -2, 1}, {0, -2, 1}, {0, 2, 1}, {-2, 2, 1}};
  const std::vector<Vec3i> triangles{{0, 1, 2}, {0, 2, 3}, {4, 5, 6}, {4, 6, 7}};
  return make_mesh(context, host_view(positions), host_view(triangles));
}

TEST_P(Overlay, TheModelShadowsItselfUnlessItIsClear) {
  const Poster lens(camera, 8);
  const Matrix4 pose = facing_pose({0, -40, 0}, {0, 0, 0.4});
  const auto floor_at = [&](const Picture& picture, double x) {
    return picture.at(lens.project(pose, {x, 0, 0})).x;
  };
  // The roof's edge throws its shadow to x = 0.03.
  const ModelOptions options{.size = 0.12, .light = {-1, 0, 1}};
  Mesh porch = make_porch(context());
  porch.materials = {{.color = red}, {.color = red, .opacity = 0}};
  porch.parts = {{.material = 0}};
  const Picture roofed = draw(porch, options, pose);
  EXPECT_LT(floor_at(roofed, 0.012), floor_at(roofed, 0.052) - 40);

  porch.parts.push_back({.first_triangle = 2, .material = 1});
  const Picture open = draw(porch, options, pose);
  EXPECT_NEAR(floor_at(open, 0.012), floor_at(open, 0.052), 2);
}

TEST_P(Overlay, AThinPlateIsAsBrightAsAThickOne) {
  const auto top_of = [&](double thickness) {
    return draw(make_box(context(), {1, 1, thickness}),
                {.size = 0.1, .translate = {0, 0, 0.1 * (0.5 - thickness)}, .color = red},
                from_above)
        .at(160, 120)
        .x;
  };
  EXPECT_NEAR(top_of(0.002), top_of(0.5), 1);
}

TEST_P(Overlay, DrawsPointCloudsAndTheMarker) {
  Mesh cloud = make_icosphere(context(), 1, 2);
  cloud.triangles = {};
  EXPECT_TRUE(draw(cloud, {.color = red}, from_above).has_model_at(160, 120));

  Augmenter marker(context(), {}, nullptr, {.calibration = camera});
  const Picture picture = draw(marker, from_above);
  const Vec3i x = picture.at(190, 120);
  const Vec3i y = picture.at(160, 90);
  EXPECT_GT(x.x, x.y + 60);
  EXPECT_GT(y.y, y.x + 60);
}

TEST_P(Overlay, TheOutlineFollowsTheEstimateOfTheCornersShape) {
  // A slant about one axis says nothing of the focal length, nor so of the height.
  const Poster poster(plain_camera(width, height, 700));
  const auto pose_of = [](int k) { return facing_pose({-50, 0, 6.0 * k}, {0, 0, 0.6}); };
  Augmenter augmenter(context(), poster.corners(pose_of(0)));
  Picture picture;
  for (int k = 0; k < 6; ++k)
    augmenter.update(context(), poster.frame({pose_of(k)}), 0, picture.view());
  EXPECT_NEAR(augmenter.target_size().y, 0.15, 0.002);
  const Vec3i edge = picture.at(poster.project(pose_of(5), {0, -0.075, 0}));
  EXPECT_GT(edge.z, edge.x + 60);
}

TEST_P(Overlay, AFrameWithNoTargetIsOnlyCopied) {
  const Poster poster(camera);
  const Mesh cube = make_box(context(), {1, 1, 1});
  Augmenter augmenter(context(), ImageView(poster.picture()), &cube,
                      {.focal = 400, .model = {.color = red}});
  Picture picture;
  Image<std::uint8_t> resident(context(), width, height, 3);
  const GrayFrame shown = poster.frame({aslant});
  ASSERT_TRUE(augmenter.update(context(), shown, 0, picture.view()).found);
  expect_box(picture, {{-0.05, -0.05, 0}, {0.05, 0.05, 0.1}}, aslant);

  const GrayFrame wall = poster.frame({});
  EXPECT_FALSE(augmenter.update(context(), wall, 1, resident).found);
  const std::vector<std::uint8_t> bytes = download(resident.values());
  for (std::size_t i = 0; i < bytes.size(); ++i) ASSERT_EQ(bytes[i], wall.pixels[i / 3]);

  const std::size_t held = context().memory_usage().current_bytes;
  for (const GrayFrame& frame : {shown, shown, wall})
    augmenter.update(context(), frame, 2, picture.view());
  EXPECT_EQ(context().memory_usage().current_bytes, held);
}

TEST_P(Overlay, FloatsAreShownFromZeroToOneAndOthersDrawOneWarning) {
  const auto shade_of = [&](float value) {
    const Buffer<float> values = upload(std::vector(std::size_t{width} * height, value));
    const ImageView frame(values.data(), width, height, 1, context().device());
    Augmenter augmenter(context(), {});
    Picture picture;
    for (int k = 0; k < 2; ++k) augmenter.draw(context(), frame, {}, k, picture.view());
    return picture.at(9, 9).x;
  };
  EXPECT_EQ(shade_of(0.2f), 51);
  EXPECT_THAT(warnings(), testing::IsEmpty());
  EXPECT_EQ(shade_of(51), 255);
  EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr("averages 51, but 1 is white")));
}

TEST_P(Overlay, TheCameraMayBeAnywhere) {
  Augmenter augmenter = augmenter_of(make_box(context(), {1, 1, 1}), {.color = red});
  EXPECT_TRUE(draw(augmenter, facing_pose({}, {0, 0, -1})).bounds().empty());
  EXPECT_TRUE(draw(augmenter, facing_pose({}, {1e9, 0, 1})).bounds().empty());
  // Inside the model, and beneath the target.
  EXPECT_NE(draw(augmenter, facing_pose({}, {0, 0, 0.05})).at(0, 0).y, ground);
  EXPECT_NE(draw(augmenter, Matrix4::translation({0, 0, 0.5})).at(160, 120).y, ground);
}

TEST_P(Overlay, RefusesWhatCannotBeDrawn) {
  const auto refused = throws<ArgumentError>;
  const Mesh cube = make_box(context(), {1, 1, 1});
  const auto with = [&](const ModelOptions& options) {
    return [this, &cube, options] { augmenter_of(cube, options); };
  };
  EXPECT_THAT(with({.size = 1, .scale = 1}), refused("together with a scale"));
  EXPECT_THAT(with({.size = NAN}), refused("size must be"));
  EXPECT_THAT(with({.scale = 1e-9}), refused("1e-09 m long"));
  EXPECT_THAT(with({.translate = {50, 0, 0}}), refused("50 m from the target"));
  EXPECT_THAT(with({.light = {1, 0, 0.1}}), refused("20 degrees above"));
  EXPECT_THAT([&] { augmenter_of({}, {}); }, refused("the model is empty"));

  Augmenter augmenter(context(), {});
  Picture picture;
  EXPECT_THAT([&] { augmenter.sighting_at(context(), {}, width, height); },
              refused("focal length"));
  EXPECT_THAT(
      [&] { augmenter.draw(context(), picture.view(), {.found = true}, 0, picture.view()); },
      refused("pose must be finite"));
  EXPECT_THAT(
      [&] {
        augmenter.draw(context(), picture.view().cropped(0, 0, 9, 9), {}, 0,
                       picture.view().cropped(1, 0, 9, 9));
      },
      refused("overlaps"));
}

TRILUME_ON_EACH_DEVICE(Overlay);

}  // namespace
}  // namespace trilume::ar
