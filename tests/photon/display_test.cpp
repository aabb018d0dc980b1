#include "trilume/photon/display.h"

#include "photon/photon_test.h"

namespace trilume::photon {
namespace {

class PhotonDisplay : public PhotonTest {
 protected:
  /// From (0, 0, 1000), down the z axis. At z = 0 a pixel is 10 wide, and the middle one is at
  /// zero.
  const Camera camera{41,
                      41,
                      100,
                      100,
                      20,
                      20,
                      Matrix4::translation({0, 0, 1000}) * Matrix4::rotation({180, 0, 0})};

  template <class T>
  std::array<T, 3> pixel(const Image<T>& image, int column, int row = 20) {
    const std::vector<T> values = download(image.values().subview(3 * (41 * row + column), 3));
    return {values[0], values[1], values[2]};
  }
};
TRILUME_ON_EACH_DEVICE(PhotonDisplay);

TEST_P(PhotonDisplay, SensorsShowTheirChargeOrTime) {
  geometry.surfaces["cathode"] = PlainSurface{.detect = 1};
  Solid& sensors = add(make_box(context(), {50, 50, 1}), "vacuum", "vacuum", "cathode");
  sensors.sensor = true;
  sensors.placements = {
      {Matrix4::translation({-100, 0, 0}), 9}, {{}, 5}, {Matrix4::translation({100, 0, 0}), 7}};
  const Detector detector(context(), geometry);
  const Beam late{.position = {100, 0, 10},
                  .direction = {0, 0, -1},
                  .photons = 2,
                  .wavelength = 400,
                  .time = 50};
  Beam early = late;
  early.position.x = -100;
  early.photons = 30;
  early.time = 0;
  const Channels channels = propagate(context(), detector, {late, early}).channels;
  const auto draw = [&](ColorBy color_by) {
    return render_event(
        context(), detector, camera,
        {.channel_values = channel_values(context(), detector, channels, 0, color_by),
         .background = {}});
  };
  const auto is_yellow = ElementsAre(testing::Gt(240), testing::Gt(220), testing::Lt(50));
  const auto is_blue = ElementsAre(testing::Lt(70), testing::Lt(70), testing::Gt(230));
  const Image<std::uint8_t> by_charge = draw(ColorBy::charge);
  EXPECT_THAT(pixel(by_charge, 10), is_yellow);
  EXPECT_THAT(pixel(by_charge, 30), is_blue);
  EXPECT_THAT(pixel(by_charge, 20),
              testing::Each(testing::AllOf(testing::Gt(20), testing::Lt(110))));
  EXPECT_THAT(pixel(draw(ColorBy::time), 30), is_yellow);
}

TEST_P(PhotonDisplay, ColoursBlendFrontToBackAndTracksAreHiddenByWhatIsOpaque) {
  add_sheet("vacuum", "vacuum", "", 100).colors = {0x80FF0000};
  add_sheet("vacuum", "vacuum", "", 0, 200).colors = {0x000000FF};
  const Detector detector(context(), geometry);
  const Buffer<Vec3d> positions = upload<Vec3d>({{-300, 0, -50}, {300, 0, -50}});
  const Buffer<float> wavelengths = upload<float>({550, 550});
  const Buffer<std::int32_t> steps = upload<std::int32_t>({0, 1});
  const Image<std::uint8_t> picture =
      render_event(context(), detector, camera,
                   {.tracks = {.position = positions, .wavelength = wavelengths, .step = steps},
                    .track_width = 3,
                    .background = {}});
  // Half of full brightness is 188 in sRGB.
  const auto half = testing::AllOf(testing::Ge(186), testing::Le(189));
  EXPECT_THAT(pixel(picture, 20), ElementsAre(half, 0, half));
  EXPECT_GT(pixel(picture, 35)[1], 170);
  EXPECT_EQ(pixel(picture, 35, 24)[1], 0);
}

TEST_P(PhotonDisplay, TheHybridPictureHasTheExitanceOfTheLitSide) {
  geometry.surfaces["paint"] =
      PlainSurface{.absorb = {{445, 685}, {0.8, 0.2}}, .diffuse = {{445, 685}, {0.2, 0.8}}};
  add_sheet("vacuum", "vacuum", "paint", 0, 100);
  const Detector detector(context(), geometry);
  HybridOptions hybrid{.light = {0, 0, 100}, .photons = 400'000, .samples = 100};
  const HybridPicture picture = render_hybrid(context(), detector, camera, hybrid);
  const std::vector<float> exitance = download(picture.exitance.values());
  for (const auto& [channel, albedo] : {std::pair{0, 0.8}, {1, 0.45}, {2, 0.2}}) {
    double sum = 0;
    for (std::size_t k = channel; k < exitance.size(); k += 3) sum += 100 * exitance[k];
    EXPECT_NEAR(sum, 0.064094 * albedo, 0.08 * 0.064094 * albedo);
  }
  EXPECT_GT(pixel(picture.color, 20)[0], 200);
  EXPECT_THAT(pixel(picture.color, 2), ElementsAre(0, 0, 0));

  hybrid = {.light = {0, 0, -100}, .photons = 10'000, .samples = 1};
  EXPECT_THAT(download(render_hybrid(context(), detector, camera, hybrid).exitance.values()),
              testing::Each(0));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("the picture is black")));
}

}  // namespace
}  // namespace trilume::photon
