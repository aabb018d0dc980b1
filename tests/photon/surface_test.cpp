#include "photon/photon_test.h"

namespace trilume::photon {
namespace {

class PhotonSurface : public PhotonTest {
 protected:
  /// One step onto a sheet.
  Result meet(const std::optional<Surface>& surface, const Beam& beam, const char* near = "vacuum",
              const char* far = "vacuum") {
    geometry.solids.clear();
    if (surface) geometry.surfaces["coat"] = *surface;
    add_sheet(far, near, surface ? "coat" : "").sensor = true;
    options.max_steps = 1;
    return run(beam);
  }

  testing::AssertionResult has_share(const Result& result, std::uint32_t flags, double expected) {
    return is_share(count_with(result.final_photons, flags), many, expected);
  }

  /// The heading of the first photon with exactly these flags.
  void expect_heading(const Result& result, std::uint32_t flags, Vec3d direction,
                      Vec3d polarization) {
    const std::vector<std::uint32_t> all = download(result.final_photons.flags);
    const auto i = std::ranges::find(all, flags) - all.begin();
    ASSERT_LT(i, many);
    EXPECT_LT(length(cast<double>(download(result.final_photons.direction)[i]) - direction), 1e-5);
    EXPECT_LT(length(cross(cast<double>(download(result.final_photons.polarization)[i]),
                           normalized(polarization))),
              1e-5);
  }
};
TRILUME_ON_EACH_DEVICE(PhotonSurface);

TEST_P(PhotonSurface, FresnelReflectsEachPolarisation) {
  struct Case {
    const char *near, *far;
    double degrees, s, p;
  };
  for (const auto& [near, far, degrees, s, p] : {Case{"vacuum", "glass", 0, 0.04, 0.04},
                                                 {"vacuum", "glass", 45, 0.092013, 0.008466},
                                                 {"vacuum", "glass", 80, 0.538595, 0.236814},
                                                 {"vacuum", "glass", 56.309932, 0.147929, 0},
                                                 {"glass", "vacuum", 41, 0.530977, 0.228526},
                                                 {"glass", "vacuum", 41.8104, 1, 1},
                                                 {"glass", "glass", 89, 0, 0}}) {
    for (const auto& [twist, expected] : {std::pair{0, s}, {90, p}, {30, 0.75 * s + 0.25 * p}}) {
      EXPECT_TRUE(
          has_share(meet({}, beam_at(degrees, twist), near, far), flag::reflect_specular, expected))
          << near << " at " << degrees << ", twisted by " << twist;
    }
  }
}

TEST_P(PhotonSurface, FresnelScalesTheFieldByItsAmplitudes) {
  // Fresnel's sine and tangent laws.
  const double in = pi / 4;
  const double out = std::asin(std::sin(in) / 1.5);
  const Vec3d s{0, 1, 0};
  const Vec3d reflected{std::sin(in), 0, std::cos(in)};
  const Vec3d refracted{std::sin(out), 0, -std::cos(out)};
  const Result result = meet({}, beam_at(45, 45), "vacuum", "glass");
  expect_heading(result, flag::reflect_specular, reflected,
                 s * (-std::sin(in - out) / std::sin(in + out)) +
                     cross(s, reflected) * (std::tan(in - out) / std::tan(in + out)));
  expect_heading(result, 0, refracted, s + cross(s, refracted) / std::cos(in - out));
}

TEST_P(PhotonSurface, MirrorsWorkHeadOnAndTurnTheField) {
  for (const double degrees : {0.0, 1e-4, 60.0}) {
    const Beam beam = beam_at(degrees, 30);
    const Vec3d e = beam.polarization.value_or(Vec3d{});
    const Vec3d d = beam.direction;
    expect_heading(meet(PlainSurface{.specular = 1}, beam), flag::reflect_specular,
                   {d.x, d.y, -d.z}, {-e.x, -e.y, e.z});
  }
}

TEST_P(PhotonSurface, ThePlainModelLeavesTheRestToFresnel) {
  const Result result =
      meet(PlainSurface{0.1, 0.15, {{300, 500}, {0.1, 0.3}}, 0.05}, beam_at(0), "vacuum", "glass");
  EXPECT_TRUE(has_share(result, flag::surface_detect, 0.1));
  EXPECT_TRUE(has_share(result, flag::surface_absorb, 0.15));
  EXPECT_TRUE(has_share(result, flag::reflect_diffuse, 0.2));
  EXPECT_TRUE(has_share(result, flag::reflect_specular, 0.05 + 0.5 * 0.04));
  EXPECT_TRUE(has_share(result, flag::surface_transmit, 0));
}

TEST_P(PhotonSurface, DiffuseLightIsLambertianOnBothSides) {
  for (const double degrees : {50.0, 130.0}) {
    const Result result = meet(PlainSurface{.diffuse = 1}, beam_at(degrees));
    const std::vector<Vec3f> d = download(result.final_photons.direction);
    const std::vector<Vec3f> e = download(result.final_photons.polarization);
    EXPECT_TRUE(has_mean(many, degrees < 90 ? 2.0 / 3 : -2.0 / 3, [&](Index i) { return d[i].z; }));
    EXPECT_TRUE(has_mean(many, 0, [&](Index i) { return d[i].x; }));
    EXPECT_TRUE(has_mean(many, 0.25, [&](Index i) { return e[i].z * e[i].z; }));
  }
}

TEST_P(PhotonSurface, AThinFilmInterferes) {
  ThinFilm film{.refractive_index = 2.7,
                .extinction = 1.5,
                .thickness_nm = 20,
                .detect = 0.4,
                .diffuse = 0.25};
  struct Case {
    double twist, reflect, transmit;
  };
  for (const auto& [twist, reflect, transmit] :
       {Case{0, 0.213193, 0.172660}, {90, 0.147247, 0.302502}}) {
    const Result result = meet(film, beam_at(30, twist), "glass");
    EXPECT_TRUE(has_share(result, flag::reflect_specular, 0.75 * reflect));
    EXPECT_TRUE(has_share(result, flag::reflect_diffuse, 0.25 * reflect));
    EXPECT_TRUE(has_share(result, flag::surface_transmit, transmit));
    EXPECT_TRUE(has_share(result, flag::surface_detect, 0.4 * (1 - reflect - transmit)));
    const Vec3d refracted{0.75, 0, -std::sqrt(1 - 0.75 * 0.75)};
    expect_heading(result, flag::surface_transmit, refracted,
                   twist == 0 ? Vec3d{0, 1, 0} : cross({0, 1, 0}, refracted));
  }
  EXPECT_TRUE(has_share(meet(film, beam_at(60, 45), "glass"), flag::surface_transmit, 0));
  film.opaque = true;
  EXPECT_TRUE(
      has_share(meet(film, beam_at(30), "glass"), flag::surface_detect, 0.4 * (1 - 0.213193)));
  film.opaque = false;
  film.detect_per = ThinFilm::DetectPer::incident;
  EXPECT_TRUE(has_share(meet(film, beam_at(0), "glass"), flag::surface_detect, 0.4));
}

TEST_P(PhotonSurface, AQuarterWaveCoatingReflectsAndAbsorbsNothing) {
  const double index = std::sqrt(1.5);
  const Result result = meet(ThinFilm{.refractive_index = index, .thickness_nm = 100 / index},
                             beam_at(0), "vacuum", "glass");
  EXPECT_TRUE(has_share(result, flag::surface_transmit, 1));
}

TEST_P(PhotonSurface, AShifterEmitsToBothSides) {
  const Result result = meet(WavelengthShifter{.absorb = 0.6,
                                               .diffuse = 0.1,
                                               .specular = 0.05,
                                               .reemit = 0.5,
                                               .spectrum = 430,
                                               .delay = 3},
                             beam_at(20));
  EXPECT_TRUE(has_share(result, flag::surface_reemit, 0.3));
  EXPECT_TRUE(has_share(result, flag::surface_absorb, 0.3));
  EXPECT_TRUE(has_share(result, flag::reflect_diffuse, 0.1));
  EXPECT_TRUE(has_share(result, flag::reflect_specular, 0.05));
  EXPECT_TRUE(has_share(result, flag::surface_transmit, 0.25));
  const std::vector<float> wavelengths = download(result.final_photons.wavelength);
  const std::vector<Vec3f> directions = download(result.final_photons.direction);
  const std::vector<Vec3d> positions = download(result.final_photons.position);
  const std::vector<double> times = download(result.final_photons.time);
  Index downward = 0;
  for (Index i = 0; i < many; ++i) {
    if (wavelengths[i] != 430) continue;
    ASSERT_GT(positions[i].z * directions[i].z, 0);
    ASSERT_NEAR(times[i], 3 + 10 / speed_of_light, 1e-5);
    downward += directions[i].z < 0 ? 1 : 0;
  }
  EXPECT_TRUE(is_share(downward, many, 0.15));
}

TEST_P(PhotonSurface, ADichroicIsBilinearAndClamped) {
  const Dichroic filter{{{10, {{400, 500}, {0.8, 0.2}}, {{400, 500}, {0.1, 0.7}}},
                         {50, {{400, 500}, {0.4, 0}}, 0.5}}};
  const Result between = meet(filter, beam_at(20, 0, 450));
  EXPECT_TRUE(has_share(between, flag::reflect_specular, 0.75 * 0.5 + 0.25 * 0.2));
  EXPECT_TRUE(has_share(between, flag::surface_transmit, 0.75 * 0.4 + 0.25 * 0.5));
  EXPECT_TRUE(has_share(between, flag::surface_absorb, 0.15));
  EXPECT_TRUE(has_share(meet(filter, beam_at(0, 0, 300)), flag::reflect_specular, 0.8));
  EXPECT_TRUE(has_share(meet(filter, beam_at(80, 0, 400)), flag::reflect_specular, 0.4));
}

TEST_P(PhotonSurface, AnAngularTableFollowsTheAngleAlone) {
  const Result result = meet(
      AngularSurface{
          .transmit = {{0, 90}, {0.6, 0}}, .diffuse = 0.1, .specular = {{0, 60}, {0, 0.4}}},
      beam_at(30));
  EXPECT_TRUE(has_share(result, flag::surface_transmit, 0.4));
  EXPECT_TRUE(has_share(result, flag::reflect_diffuse, 0.1));
  EXPECT_TRUE(has_share(result, flag::reflect_specular, 0.2));
  EXPECT_TRUE(has_share(result, flag::surface_absorb, 0.3));
}

}  // namespace
}  // namespace trilume::photon
