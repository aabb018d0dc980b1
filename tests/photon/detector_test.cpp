#include "trilume/mesh/check.h"
#include "trilume/mesh/measure.h"
#include "trilume/photon/pmt.h"

#include "photon/photon_test.h"

namespace trilume::photon {
namespace {

class PhotonDetector : public PhotonTest {
 protected:
  auto building() {
    return [this] { Detector(context(), geometry); };
  }

  /// Sensors of side 2 at these places on the x axis.
  Solid& add_sensors(const std::vector<double>& places) {
    geometry.surfaces["cathode"] = PlainSurface{.detect = 0.5, .absorb = 0.5};
    Solid& solid = add(cube().on(context()), "vacuum", "vacuum", "cathode");
    solid.sensor = true;
    solid.placements.clear();
    for (const double x : places) solid.placements.push_back({Matrix4::translation({x, 0, 0})});
    return solid;
  }

  static Beam beam_on(double x, Index photons, double time = 0) {
    return {.position = {x, 0, 1 + speed_of_light},
            .direction = {0, 0, -1},
            .photons = photons,
            .wavelength = 400,
            .time = time};
  }
};
TRILUME_ON_EACH_DEVICE(PhotonDetector);

TEST_P(PhotonDetector, ChannelsAreNumberedSharedAndScaled) {
  add_sensors({0, 10, 20}).placements[1].efficiency = 1.5;
  Solid& named = add_sensors({30, 40, 50});
  named.placements[0].channel_id = 1;
  named.placements[1].channel_id = named.placements[2].channel_id = 70;
  const Detector detector(context(), geometry);
  EXPECT_THAT(detector.channel_ids(), ElementsAre(0, 1, 2, 3, 70));
  EXPECT_EQ(detector.channel_positions()[1], (Vec3d{30, 0, 0}));

  const Result result = run({beam_on(10, many), beam_on(40, many), beam_on(50, many)});
  const std::vector<std::int64_t> counts = download(result.channels.count);
  EXPECT_THAT(download(result.channels.channel), ElementsAre(0, 1, 2, 3, 70));
  EXPECT_TRUE(is_share(counts[2], many, 0.75));
  EXPECT_TRUE(is_share(counts[4], 2 * many, 0.5));
  EXPECT_EQ(counts[2] + counts[4], result.summary.hits);
  EXPECT_EQ(std::ranges::count(download(result.hits.channel), 70), counts[4]);
  EXPECT_EQ(download(result.channels.time)[0], unhit_time);
  EXPECT_EQ(download(result.channels.charge)[2], counts[2]);
  EXPECT_TRUE(std::ranges::is_sorted(download(result.hits.photon)));
}

TEST_P(PhotonDetector, AChannelKeepsItsEarliestTimeEvenIfNegative) {
  add_sensors({0, 10});
  options.sparse = true;
  const Channels channels =
      run({beam_on(10, 50, 3), beam_on(10, 50, -7), beam_on(10, 50, -2)}).channels;
  EXPECT_THAT(download(channels.channel), ElementsAre(1));
  EXPECT_THAT(download(channels.time), ElementsAre(testing::DoubleNear(-6, 1e-6)));
  EXPECT_THAT(download(channels.flags), ElementsAre(flag::surface_detect));
}

TEST_P(PhotonDetector, ReadoutsAreIndependentAndEachTypeHasItsResponse) {
  add_sensors({0});
  add_sensors({10}).channel_type = 4;
  geometry.surfaces["cathode"] = PlainSurface{.detect = 1};
  geometry.responses[4] = {Distribution::gaussian(2, 0.5), Distribution::uniform(1, 4)};
  options.readouts = 50'000;
  options.acceptance = 0.3;
  const Channels channels = run({beam_on(0, 3), beam_on(10, 1)}).channels;
  ASSERT_EQ(channels.size(), 100'000);
  const std::vector<std::int64_t> counts = download(channels.count);
  const std::vector<double> times = download(channels.time);
  const std::vector<double> charges = download(channels.charge);
  EXPECT_TRUE(has_mean(50'000, 0.7 * 0.7 * 0.7, [&](Index k) { return counts[2 * k] == 0; }));
  EXPECT_TRUE(has_mean(50'000, 0.9, [&](Index k) { return charges[2 * k]; }));
  EXPECT_TRUE(has_mean(50'000, 0.3 * 2.5, [&](Index k) { return charges[2 * k + 1]; }));
  EXPECT_TRUE(has_mean(50'000, 0.3 * 0.25, [&](Index k) {
    return counts[2 * k + 1] == 0 ? 0 : std::pow(times[2 * k + 1] - 3, 2);
  }));
  EXPECT_EQ(download(channels.readout).back(), 49'999);
}

TEST_P(PhotonDetector, APmtDetectsInFrontAndReflectsBehind) {
  Outline profile{{30, -150}, {30, -95}};
  for (int k = -12; k <= 16; ++k)
    profile.push_back({100 * std::cos(k * pi / 32), 100 * std::sin(k * pi / 32)});
  geometry.surfaces["cathode"] = PlainSurface{.detect = 1};
  geometry.surfaces["back"] = PlainSurface{.specular = 1};
  Solid pmt = make_pmt(context(), profile,
                       {.glass_thickness = 4,
                        .outside = "water",
                        .glass = "glass",
                        .photocathode = "cathode",
                        .back = "back"});
  EXPECT_EQ(check(context(), *pmt.mesh), MeshCheck{});
  // It now looks along +z.
  pmt.placements = {{Matrix4::translation({0, 0, 500}) * Matrix4::rotation({90, 0, 0})}};
  geometry.solids = {pmt};
  const Result front = run(
      Beam{.position = {0, 0, 1000}, .direction = {0, 0, -1}, .photons = many, .wavelength = 400});
  EXPECT_TRUE(is_share(front.summary.hits, many, 1 - std::pow(0.17 / 2.83, 2)));
  EXPECT_NEAR(download(front.hits.position)[0].z, 596, 0.01);
  const Result behind =
      run(Beam{.direction = {0, 0, 1}, .radius = 20, .photons = 1000, .wavelength = 400});
  EXPECT_EQ(count_with(behind.final_photons, flag::reflect_specular | flag::no_hit), 1000);
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_THAT([&] { make_pmt(context(), profile, {.glass_thickness = 120}); },
              throws<ArgumentError>("does not fit"));
}

TEST_P(PhotonDetector, WarnsOfBadSolidsByName) {
  const auto warnings_of = [&](const Shape& shape) {
    geometry.solids.clear();
    warnings().clear();
    add(shape.on(context()), "water", "vacuum").name = "vessel";
    building()();
    return warnings();
  };
  Shape shape = cube();
  EXPECT_THAT(warnings_of(shape), IsEmpty());
  for (Vec3i& triangle : shape.triangles) std::swap(triangle.x, triangle.y);
  EXPECT_THAT(warnings_of(shape), ElementsAre(HasSubstr("solid 'vessel' is inverted")));
  std::swap(shape.triangles[0].x, shape.triangles[0].y);
  EXPECT_THAT(warnings_of(shape), ElementsAre(HasSubstr("solid 'vessel' is inverted")));
  shape = cube();
  shape.triangles.pop_back();
  EXPECT_THAT(warnings_of(shape), ElementsAre(HasSubstr("solid 'vessel' is open: 3 edges")));

  warnings_of(cube());
  add(make_box(context(), {1, 1, 1}), "glass", "vacuum").placements = {
      {Matrix4::translation({1.5, 0, 0})}};
  building()();
  EXPECT_THAT(warnings(), ElementsAre(testing::AllOf(HasSubstr("coincide"), HasSubstr("vessel"),
                                                     HasSubstr("solid 1"))));
}

TEST_P(PhotonDetector, WarnsOnceOfAPileOfSolids) {
  add(cube().on(context()), "water", "vacuum").placements.resize(5000);
  building()();
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("others of its own (placement 1)")));

  geometry.solids.clear();
  warnings().clear();
  Shape open = cube();
  open.triangles.pop_back();
  for (int k = 0; k < 20; ++k) add(open.on(context()), "water", "vacuum");
  building()();
  EXPECT_THAT(
      warnings(),
      ElementsAre(testing::AllOf(HasSubstr("is open"), HasSubstr("19 more solids")),
                  testing::AllOf(HasSubstr("those of solid 1"), HasSubstr("18 more solids"))));
}

TEST_P(PhotonDetector, WarnsOnceOfManySourcesOnAFace) {
  add(make_box(context(), {2, 2, 2}), "water", "vacuum");
  run(std::vector<Source>(20,
                          Isotropic{.positions = {{1, 0, 0}}, .photons = 1, .wavelength = 400}));
  EXPECT_THAT(warnings(), testing::Contains(HasSubstr("like 19 more")));
  EXPECT_THAT(warnings(), testing::Contains(HasSubstr("lies on a face")).Times(1));
}

TEST_P(PhotonDetector, CountsPhotonsThatMeetInconsistentMedia) {
  add_catcher("glass", 100);
  add(cube().on(context()), "water", "water");
  const Summary summary = run(Isotropic{.photons = 100, .wavelength = 400}).summary;
  EXPECT_EQ(summary.inconsistent, 100);
  EXPECT_THAT(warnings(),
              ElementsAre("100 photons met inconsistent media: one had entered 'water', and then "
                          "met solid 0 on a side where it has 'glass'"));
}

TEST_P(PhotonDetector, RefusesWhatCannotBe) {
  Solid& solid = add(cube().on(context()), "watr", "vacuum");
  EXPECT_THAT(building(), throws<ArgumentError>(
                              "solid 0: inside: unknown material 'watr'; the nearest is 'water'"));
  solid.inside = {{"water"}, {0, 0}};
  EXPECT_THAT(building(), throws<ArgumentError>("inside has 2 rows, but there are 12 triangles"));
  solid.inside = "water";
  solid.placements = {{Matrix4::scaling({2, 2, 2})}};
  EXPECT_THAT(building(), throws<ArgumentError>("placement 0 is not a rotation and a translation"));
  geometry.solids.clear();
  add_sensors({0}).placements[0].efficiency = 2.5;
  EXPECT_THAT(building(),
              throws<ArgumentError>("has the efficiency 2.5, but its surfaces allow 0 to 2"));
  geometry.surfaces["cathode"] =
      PlainSurface{.detect = {{300, 400, 500}, {0, 0.6, 0}}, .absorb = 0.5};
  EXPECT_THAT(building(),
              throws<ArgumentError>("surface 'cathode': detect + absorb is 1.1 at 400"));
  geometry.surfaces["cathode"] = AngularSurface{.transmit = {{0, 1.57}, {1, 0}}};
  EXPECT_THAT(building(), throws<ArgumentError>("looks like radians"));
  geometry.materials["water"].absorption_length = {{400, 300}, {1, 2}};
  EXPECT_THAT(building(), throws<ArgumentError>("absorption_length, in row 1, is not sorted"));
  geometry.materials["water"].absorption_length = -1;
  EXPECT_THAT(building(), throws<ArgumentError>("material 'water': absorption_length is -1"));
}

}  // namespace
}  // namespace trilume::photon
