#include "photon/photon_test.h"

namespace trilume::photon {
namespace {

class PhotonBulk : public PhotonTest {
 protected:
  /// A beam that crosses 1000 mm of "medium" to a detecting sheet.
  Beam cross(const Material& material, double wavelength = 400) {
    geometry.materials["medium"] = material;
    geometry.surfaces["screen"] = PlainSurface{.detect = 1};
    geometry.solids.clear();
    add_sheet("vacuum", "medium", "screen", -990).sensor = true;
    return beam_at(0, 0, wavelength);
  }
};
TRILUME_ON_EACH_DEVICE(PhotonBulk);

TEST_P(PhotonBulk, TwoAbsorptionLengthsLeaveOneOverESquared) {
  const Result result = run(cross({.absorption_length = 500}));
  EXPECT_TRUE(is_share(result.summary.fates.detected, many, 0.135335));
  EXPECT_EQ(result.summary.fates.detected + result.summary.fates.bulk_absorbed, many);
  const std::vector<Vec3d> ends = download(result.final_photons.position);
  EXPECT_TRUE(has_mean(many, 500 * (1 - 0.135335), [&](Index i) { return 10 - ends[i].z; }));
}

TEST_P(PhotonBulk, TablesAreLinearBetweenAllTheirPointsAndLevelBeyond) {
  const Material material{.absorption_length = {{300, 400, 400.5, 401, 500, 500, 600},
                                                {250, 1000, 100, 1000, 3000, 400, INFINITY}}};
  for (const auto& [wavelength, length] : {std::pair{100.0, 250.0},
                                           {350, 625},
                                           {400.25, 550},
                                           {450.5, 2000},
                                           {500, 400},
                                           {550, INFINITY},
                                           {2000, INFINITY}}) {
    EXPECT_TRUE(
        is_share(run(cross(material, wavelength)).summary.hits, many, std::exp(-1000 / length)))
        << wavelength;
  }
}

TEST_P(PhotonBulk, TimeOfFlightFollowsTheGroupVelocity) {
  Beam beam = cross({.refractive_index = {{300, 500}, {1.35, 1.33}}});
  beam.position.z = 9010;
  beam.photons = 10;
  EXPECT_NEAR(run(beam).summary.mean_detection_time, 46.03185, 2e-5);
  options.velocity = Velocity::phase;
  EXPECT_NEAR(run(beam).summary.mean_detection_time, 44.69759, 2e-5);
  options.velocity = Velocity::group;
  geometry.materials["medium"].group_index = 1.5;
  beam.time = 1e12;
  EXPECT_NEAR(run(beam).summary.mean_detection_time - 1e12, 15000 / speed_of_light, 1e-3);
}

TEST_P(PhotonBulk, RayleighScatteringIsADipoles) {
  Beam beam = cross({.scattering_length = 10});
  beam.photons = 1'000'000;
  options.max_steps = 1;
  const Result result = run(beam);
  const Index count = beam.photons;
  ASSERT_EQ(count_with(result.final_photons, flag::rayleigh_scatter), count);
  EXPECT_EQ(result.summary.fates.step_limit, count);
  const std::vector<Vec3f> d = download(result.final_photons.direction);
  const std::vector<Vec3f> e = download(result.final_photons.polarization);
  EXPECT_TRUE(has_mean(count, 0.4, [&](Index i) { return d[i].z * d[i].z; }));
  EXPECT_TRUE(has_mean(count, 0.40625, [&](Index i) { return std::fabs(d[i].z) < 0.5f; }));
  EXPECT_TRUE(has_mean(count, 0.2, [&](Index i) { return d[i].y * d[i].y; }));
  for (Index i = 0; i < 1000; ++i)
    ASSERT_LT(length(e[i] - normalized(Vec3f{0, 1, 0} - d[i] * d[i].y)), 1e-4);
}

TEST_P(PhotonBulk, ComponentsShareTheAbsorptionAndEmitAgain) {
  Material material{.components = {{.absorption_length = 20,
                                    .reemit = 0.8,
                                    .spectrum = Distribution::uniform(500, 520),
                                    .delay = Distribution::decay({{.time = 7}})},
                                   {.absorption_length = 60, .reemit = 0.4, .spectrum = 600}}};
  options.max_steps = 1;
  // They absorb in 15 mm between them. A whole of 10 mm leaves a third to something else.
  for (const double share : {1.0, 2.0 / 3}) {
    if (share < 1) material.absorption_length = 10;
    const Result result = run(cross(material));
    const std::vector<float> wavelengths = download(result.final_photons.wavelength);
    const std::vector<double> times = download(result.final_photons.time);
    const std::vector<Vec3f> directions = download(result.final_photons.direction);
    std::vector<Index> first;
    for (Index i = 0; i < many; ++i) {
      if (wavelengths[i] >= 500 && wavelengths[i] <= 520) first.push_back(i);
    }
    EXPECT_TRUE(is_share(std::ssize(first), many, share * 0.75 * 0.8));
    EXPECT_TRUE(is_share(std::ranges::count(wavelengths, 600), many, share * 0.25 * 0.4));
    EXPECT_TRUE(is_share(result.summary.fates.bulk_absorbed, many, 1 - share * 0.7));
    EXPECT_EQ(count_with(result.final_photons, flag::bulk_reemit), result.summary.fates.step_limit);
    EXPECT_TRUE(has_mean(std::ssize(first), 510, [&](Index k) { return wavelengths[first[k]]; }));
    EXPECT_TRUE(has_mean(std::ssize(first), 7 + 15 * share / speed_of_light,
                         [&](Index k) { return times[first[k]]; }));
    EXPECT_TRUE(has_mean(std::ssize(first), 1.0 / 3,
                         [&](Index k) { return std::pow(directions[first[k]].z, 2); }));
  }
}

TEST_P(PhotonBulk, AnAbsorptionDepthBelowFloat32LosesNoPhoton) {
  geometry.materials["paint"] = {
      .absorption_length = {{400, 401}, {1e-7, INFINITY}},
      .components = {
          {.absorption_length = {{400, 401}, {1e-7, INFINITY}}, .reemit = 0.5, .spectrum = 500}}};
  add_catcher("vacuum", 9000);
  add(make_box(context(), {100, 100, 100}), "paint", "vacuum").placements = {
      {Matrix4::translation({7000, 0, 0})}};
  const Result result =
      run(Beam{.direction = {1, 0.001, 0.002}, .photons = many, .wavelength = 400});
  EXPECT_TRUE(is_share(result.summary.fates.bulk_absorbed, many, 0.5));
  EXPECT_EQ(result.summary.fates.bulk_absorbed + result.summary.fates.detected, many);
  EXPECT_EQ(count_with(result.hits, flag::bulk_reemit), result.summary.hits);
  EXPECT_EQ(result.summary.inconsistent, 0);
}

}  // namespace
}  // namespace trilume::photon
