#include "photon/photon_test.h"

namespace trilume::photon {
namespace {

class PhotonSource : public PhotonTest {
 protected:
  void SetUp() override {
    PhotonTest::SetUp();
    options.max_steps = 0;
  }

  template <class T>
  View<const T> keep(const std::vector<T>& values) {
    const auto buffer = std::make_shared<const Buffer<T>>(upload(values));
    kept_.push_back(buffer);
    return *buffer;
  }

  /// From zero, up the z axis.
  ParticleSteps step_of(double length, float beta, float energy = 0) {
    return {.start = keep<Vec3d>({{}}),
            .end = keep<Vec3d>({{0, 0, length}}),
            .beta = keep<float>({beta}),
            .energy = keep<float>({energy}),
            .min_wavelength = 300,
            .max_wavelength = 600};
  }

  /// How many photons each event has.
  std::vector<double> counts_of(const Result& result) {
    std::vector<double> counts(options.repeats);
    for (const std::int32_t event : download(result.final_photons.event)) ++counts[event];
    return counts;
  }

 private:
  std::vector<std::shared_ptr<const void>> kept_;
};
TRILUME_ON_EACH_DEVICE(PhotonSource);

TEST_P(PhotonSource, CherenkovLightFollowsFrankAndTamm) {
  add_catcher("water", 2e4);
  const Photons light = run(step_of(1e4, 1)).final_photons;
  const Index count = light.size();
  EXPECT_NEAR(static_cast<double>(count), 332'170, 4 * std::sqrt(332'170));
  EXPECT_EQ(count_with(light, flag::cherenkov), count);
  const std::vector<Vec3f> d = download(light.direction);
  const std::vector<Vec3f> e = download(light.polarization);
  const std::vector<Vec3d> p = download(light.position);
  const std::vector<double> t = download(light.time);
  const std::vector<float> wavelengths = download(light.wavelength);
  for (Index i = 0; i < 1000; ++i) {
    ASSERT_NEAR(std::acos(d[i].z) * 180 / pi, 41.2465, 1e-4);
    ASSERT_NEAR(dot(e[i], cross(d[i], {0, 0, 1})), 0, 1e-6);
    ASSERT_NEAR(dot(e[i], d[i]), 0, 1e-6);
    ASSERT_NEAR(t[i], p[i].z / speed_of_light, 1e-5);
  }
  EXPECT_TRUE(has_mean(count, 5000, [&](Index i) { return p[i].z; }));
  EXPECT_TRUE(has_mean(count, 0, [&](Index i) { return d[i].x; }));
  EXPECT_TRUE(has_mean(count, 600 * std::numbers::ln2, [&](Index i) { return wavelengths[i]; }));
  EXPECT_EQ(run(step_of(1e4, 0.75f)).summary.photons, 0);
}

TEST_P(PhotonSource, AStepShinesAsTheSolidRoundItsMiddleDoes) {
  add_catcher("water", 2e4);
  add(make_icosphere(context(), 600, 2), "glass", "water").placements = {
      {Matrix4::translation({0, 0, 50})}};
  // Particles this slow shine in glass, but not in water.
  const Photons light = run(step_of(100, 0.7f)).final_photons;
  ASSERT_GT(light.size(), 0);
  EXPECT_NEAR(download(light.direction)[0].z, 1 / (0.7 * 1.5), 1e-6);
  EXPECT_EQ(run(step_of(1e4, 0.7f)).summary.photons, 0);
}

TEST_P(PhotonSource, CherenkovLightStopsAtTheThresholdOfADispersiveMedium) {
  const Table index{{300, 600}, {1.4, 1.3}};
  geometry.materials["water"].refractive_index = index;
  add_catcher("water", 2e5);
  double total = 0;
  double moment = 0;
  for (int k = 0; k < 3000; ++k) {
    const double wavelength = 300.05 + 0.1 * k;
    const double part =
        std::max(0.0, 1 - std::pow(0.74 * index(wavelength), -2)) / (wavelength * wavelength);
    total += part;
    moment += part * wavelength;
  }
  ParticleSteps steps = step_of(3e4, 0.74f);
  steps.charge = keep<float>({-2});
  const std::vector<float> wavelengths = download(run(steps).final_photons.wavelength);
  const double expected = 2 * pi / 137.036 * 4 * 3e10 * total * 0.1;
  EXPECT_NEAR(static_cast<double>(wavelengths.size()), expected, 4 * std::sqrt(expected));
  EXPECT_TRUE(
      has_mean(std::ssize(wavelengths), moment / total, [&](Index i) { return wavelengths[i]; }));
}

TEST_P(PhotonSource, ScintillationIsQuenchedAndDelayed) {
  geometry.materials["oil"] = {
      .scintillation =
          Scintillation{1e5, 0.125, Distribution::from_density({400, 430, 490}, {0, 1, 0}),
                        Distribution::decay({{4, 3, 1}, {100, 1}})}};
  add_catcher("vacuum", 100);
  add(make_box(context(), {10, 10, 10}), "oil", "vacuum");
  const Photons light = run(step_of(2, 0, 4)).final_photons;
  const Index count = light.size();
  EXPECT_NEAR(static_cast<double>(count), 320'000, 4 * std::sqrt(320'000));
  EXPECT_EQ(count_with(light, flag::scintillation), count);
  const std::vector<double> t = download(light.time);
  const std::vector<float> wavelengths = download(light.wavelength);
  EXPECT_TRUE(has_mean(count, 440, [&](Index i) { return wavelengths[i]; }));
  EXPECT_TRUE(has_mean(count, 0.75 * 5 + 0.25 * 100, [&](Index i) { return t[i]; }));
  const double early =
      0.75 * (1 - (4 * std::exp(-0.25) - std::exp(-1.0)) / 3) + 0.25 * (1 - std::exp(-0.01));
  EXPECT_TRUE(has_mean(count, early, [&](Index i) { return t[i] < 1; }));

  ParticleSteps beyond = step_of(50, 0, 1);
  EXPECT_EQ(run(beyond).summary.photons, 0);
  EXPECT_THAT(std::exchange(warnings(), {}), ElementsAre(HasSubstr("make no light")));
  beyond.material = "oil";
  EXPECT_GT(run(beyond).summary.photons, 90'000);
  EXPECT_THAT(warnings(), IsEmpty());
  run(step_of(500, 1));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("1 of the 1 particle steps lie outside")));
}

TEST_P(PhotonSource, CountsArePoisson) {
  geometry.materials["oil"] = {.scintillation = Scintillation{1, 0, 400}};
  add_catcher("oil", 100);
  options.repeats = 30'000;
  for (const float mean : {0.5f, 9.0f, 11.0f, 40.0f}) {
    const Result result = run(step_of(1, 0, mean));
    EXPECT_EQ(result.channels.event_count, options.repeats);
    const std::vector<double> counts = counts_of(result);
    const double mode = std::floor(mean);
    EXPECT_TRUE(has_mean(options.repeats, mean, [&](Index i) { return counts[i]; }));
    EXPECT_TRUE(
        has_mean(options.repeats, mean, [&](Index i) { return std::pow(counts[i] - mean, 2); }));
    EXPECT_TRUE(is_share(std::ranges::count(counts, mode), options.repeats,
                         std::pow(mean, mode) * std::exp(-mean) / std::tgamma(mode + 1)));
  }
}

TEST_P(PhotonSource, ABeamFillsItsDisc) {
  const Photons light = run(Beam{.position = {1, 2, 3},
                                 .direction = {0, 5, 0},
                                 .radius = 4,
                                 .photons = many,
                                 .wavelength = 400,
                                 .time = Distribution::from_histogram({-3, -1, 0}, {1, 3})})
                            .final_photons;
  const std::vector<Vec3d> p = download(light.position);
  const std::vector<Vec3f> e = download(light.polarization);
  const std::vector<double> t = download(light.time);
  EXPECT_TRUE(has_mean(many, 4, [&](Index i) { return std::pow(p[i].x - 1, 2); }));
  EXPECT_TRUE(has_mean(many, 2, [&](Index i) { return p[i].y; }));
  EXPECT_TRUE(has_mean(many, 0.5, [&](Index i) { return e[i].x * e[i].x; }));
  EXPECT_TRUE(has_mean(many, -0.875, [&](Index i) { return t[i]; }));
}

TEST_P(PhotonSource, EventsAreOrderedAndShared) {
  const GivenPhotons given{{.position = keep<Vec3d>({{}, {}, {}}),
                            .direction = keep<Vec3f>({{0, 0, 2}, {0, 0, 2}, {0, 0, 2}}),
                            .wavelength = keep<float>({401, 402, 403}),
                            .event = keep<std::int32_t>({7, 2, 7})},
                           2};
  const Photons light = run({given, Isotropic{{{}, {}}, 1, 500, 0, 6}}).final_photons;
  EXPECT_THAT(download(light.event), ElementsAre(2, 2, 6, 7, 7, 7, 7, 7));
  EXPECT_THAT(download(light.photon), ElementsAre(0, 1, 0, 0, 1, 2, 3, 4));
  EXPECT_THAT(download(light.wavelength), ElementsAre(402, 402, 500, 401, 401, 403, 403, 500));
  EXPECT_EQ(download(light.direction)[0], (Vec3f{0, 0, 1}));
}

TEST_P(PhotonSource, AnEventDoesNotDependOnTheOthers) {
  const std::vector<Vec3f> all =
      download(run(Isotropic{{{}, {}, {}}, 5, 400}).final_photons.direction);
  EXPECT_EQ(download(run(Isotropic{{{}}, 5, 400, 0, 2}).final_photons.direction),
            std::vector(all.begin() + 10, all.end()));
  EXPECT_NE(all[0], all[5]);
}

TEST_P(PhotonSource, ACountIsSharedInProportion) {
  std::vector<Source> sources{Isotropic{.photons = 1}, GivenPhotons{}, Beam{.photons = 2}};
  set_photon_count(sources, 100);
  EXPECT_EQ(std::get<Isotropic>(sources[0]).photons, 33);
  EXPECT_EQ(std::get<Beam>(sources[2]).photons, 67);
}

TEST_P(PhotonSource, RefusesWhatCannotBeLight) {
  const auto refusal = [&](const Source& source) { return [this, source] { run(source); }; };
  EXPECT_THAT(refusal(Isotropic{.photons = 1, .wavelength = 4e-7}),
              throws<ArgumentError>("source 0: wavelength is 4e-07, but must be in nm"));
  EXPECT_THAT(refusal(Beam{.photons = 1, .wavelength = 400}),
              throws<ArgumentError>("direction is zero"));
  EXPECT_THAT(refusal(step_of(1, 1.5f)), throws<ArgumentError>("row 0: beta must be from 0 to 1"));
  PhotonView given{keep<Vec3d>({{}, {0, NAN, 0}}), keep<Vec3f>({{1, 0, 0}, {1, 0, 0}}),
                   keep<float>({400, 400})};
  EXPECT_THAT(refusal(GivenPhotons{given}), throws<ArgumentError>("row 1: position is not finite"));
  given.polarization = given.direction;
  EXPECT_THAT(refusal(GivenPhotons{given}), throws<ArgumentError>("row 0: polarization"));
  given.weight = keep<float>({1});
  EXPECT_THAT(refusal(GivenPhotons{given}),
              throws<ArgumentError>("weight has 1 rows, but position has 2"));
  EXPECT_THAT([] { Distribution::from_cdf({1, 2, 3}, {0, 2, 1}); },
              throws<ArgumentError>("in row 2, falls from 2 to 1"));
}

}  // namespace
}  // namespace trilume::photon
