#include "photon/photon_test.h"
#include "support/tank.h"

namespace trilume::photon {
namespace {

class PhotonTransport : public PhotonTest {
 protected:
  /// With a detecting cap of a hundredth of its area.
  void add_integrating_sphere() {
    // Bands of equal height have equal areas.
    Outline profile;
    for (int band = 0; band <= 400; ++band) {
      const double y = band / 200.0 - 1;
      profile.push_back({1000 * std::sqrt(1 - y * y), 1000 * y});
    }
    Mesh mesh = revolve(context(), profile, 256);
    const std::vector<Vec3f> points = download(mesh.positions);
    std::vector<std::int32_t> is_cap;
    for (const auto& [a, b, c] : download(mesh.triangles))
      is_cap.push_back(points[a].y + points[b].y + points[c].y > 3 * 980 ? 1 : 0);
    geometry.surfaces["white"] = PlainSurface{.absorb = 0.05, .diffuse = 0.95};
    geometry.surfaces["cap"] = PlainSurface{.detect = 1};
    add(std::move(mesh), "vacuum", "vacuum", {{"white", "cap"}, is_cap}).sensor = true;
  }

  /// Every process at once, with a sensor that reflects.
  Isotropic add_everything() {
    geometry.materials["cocktail"] = {.refractive_index = {{300, 600}, {1.45, 1.4}},
                                      .absorption_length = {{400, 450}, {300, 2000}},
                                      .scattering_length = 900,
                                      .components = {{.absorption_length = {{400, 450}, {400, 1e4}},
                                                      .reemit = 0.7,
                                                      .spectrum = Distribution::gaussian(450, 10),
                                                      .delay = Distribution::decay({{2}})}}};
    geometry.surfaces["wall"] = WavelengthShifter{
        .absorb = 0.4, .diffuse = 0.5, .specular = 0.1, .reemit = 0.3, .spectrum = 500};
    geometry.surfaces["film"] =
        ThinFilm{.refractive_index = 2.7, .extinction = 1.5, .thickness_nm = 20, .detect = 0.5};
    geometry.surfaces["filter"] = Dichroic{{{0, 0.3, 0.6}, {80, 0.7, 0.1}}};
    geometry.surfaces["louvre"] = AngularSurface{.transmit = {{0, 90}, {0.8, 0}}, .diffuse = 0.1};
    add(make_box(context(), {1000, 1000, 1000}), "cocktail", "vacuum", "wall");
    Solid& sensors = add(make_sphere(context(), 150, 16), "vacuum", "cocktail", "film");
    sensors.sensor = true;
    sensors.placements = {{Matrix4::translation({300, 0, 0})},
                          {Matrix4::translation({-300, 0, 0}) * Matrix4::rotation({10, 20, 30})}};
    add_sheet("cocktail", "cocktail", "filter", 200, 600);
    add_sheet("cocktail", "cocktail", "louvre", -200, 600);
    return {.photons = many, .wavelength = Distribution::uniform(380, 420)};
  }

  /// Each photon's hits, summed as `weight * value(time)`.
  template <class Value>
  std::vector<double> scores(const Result& result, const Value& value) {
    std::vector<double> sums(result.summary.photons);
    const std::vector<float> weights = download(result.hits.weight);
    const std::vector<double> times = download(result.hits.time);
    const std::vector<std::int64_t> numbers = download(result.hits.photon);
    for (std::size_t k = 0; k < numbers.size(); ++k)
      sums[numbers[k]] += weights[k] * value(times[k]);
    return sums;
  }

  void expect_no_leaks(Mesh mesh) {
    const Index photons = full_or(30'000);
    geometry.surfaces["wall"] = PlainSurface{.diffuse = 1};
    add(std::move(mesh), "water", "vacuum", "wall");
    options = {.seed = 2, .max_steps = 100};
    const Summary summary = run(Isotropic{.photons = photons, .wavelength = 400}).summary;
    EXPECT_EQ(summary.fates, Fates{.step_limit = photons});
    EXPECT_EQ(summary.inconsistent, 0);
  }

  /// The full number takes minutes on a CPU, so there it needs TRILUME_LONG_TESTS.
  Index full_or(Index fewer) const {
    return on_gpu() || std::getenv("TRILUME_LONG_TESTS") != nullptr ? 10'000'000 : fewer;
  }
};
TRILUME_ON_EACH_DEVICE(PhotonTransport);

TEST_P(PhotonTransport, ASquareCatchesItsSolidAngle) {
  geometry.surfaces["screen"] = PlainSurface{.detect = 1};
  add_sheet("vacuum", "vacuum", "screen", 100, 100).sensor = true;
  const Summary summary = run(Isotropic{.photons = 1'000'000, .wavelength = 400}).summary;
  EXPECT_TRUE(is_share(summary.fates.detected, summary.photons, 0.064094));
  EXPECT_EQ(summary.fates.detected + summary.fates.escaped, 1'000'000);
}

TEST_P(PhotonTransport, AnIntegratingSphereGivesItsGain) {
  add_integrating_sphere();
  const Isotropic lamp{.photons = many, .wavelength = 400};
  const Summary summary = run(lamp).summary;
  EXPECT_TRUE(is_share(summary.fates.detected, many, 0.168067));
  EXPECT_EQ(summary.fates.detected + summary.fates.surface_absorbed, many);
  options.weighted = true;
  const std::vector<double> weights =
      scores(run(Isotropic{.photons = 20'000, .wavelength = 400}), [](double) { return 1; });
  EXPECT_TRUE(has_mean(20'000, 0.168067, [&](Index i) { return weights[i]; }));
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(PhotonTransport, NothingLeaksFromASphere) {
  expect_no_leaks(make_icosphere(context(), 8000, 5));
}

TEST_P(PhotonTransport, NothingLeaksFromACube) {
  expect_no_leaks(make_box(context(), {8000, 8000, 8000}));
}

TEST_P(PhotonTransport, NothingLeaksWhereRoundingIsCoarse) {
  // A far solid keeps the origin away, so that float32 has only 10,000 steps across these.
  const Matrix4 pose = Matrix4::translation({9000, -7000, 8000}) * Matrix4::rotation({17, 28, 39});
  const Index photons = full_or(10'000);
  const auto expect_tight = [&](Mesh mesh, const Surface& surface, Vec3d start,
                                bool is_curved = false) {
    geometry.surfaces["wall"] = surface;
    geometry.solids.clear();
    add(std::move(mesh), "water", "vacuum", "wall").placements = {
        {pose}, {Matrix4::translation({-9000, 7000, -8000})}};
    options = {.seed = 3, .max_steps = 100};
    const Isotropic lamp{{transform_point(pose, start)}, photons, 400};
    geometry.materials["water"].scattering_length = INFINITY;
    EXPECT_EQ(run(lamp).summary.fates, Fates{.step_limit = photons});
    // The manual's one exception: a flight that grazes a curved wall can scatter within rounding of
    // it.
    geometry.materials["water"].scattering_length = 20;
    const Fates fates = run(lamp).summary.fates;
    EXPECT_LE(fates.escaped, is_curved ? photons * options.max_steps / 100'000'000 : 0);
    EXPECT_EQ(fates.escaped + fates.step_limit, photons);
  };
  for (const Surface surface : {PlainSurface{.diffuse = 1}, PlainSurface{.specular = 1}}) {
    expect_tight(make_box(context(), {10, 10, 10}), surface, {});
    expect_tight(make_cylinder(context(), 5, 10, 200), surface, {}, true);
    expect_tight(extrude(context(), {{0, 0}, {20, 0}, {20, 3}}, 10), surface, {15, 1, 0});
    expect_tight(make_torus(context(), 8, 3), surface, {8, 0, 0}, true);
  }
}

TEST_P(PhotonTransport, TheTankGivesTheReferenceFractions) {
  geometry = make_tank(context());
  options.max_steps = tank_max_steps;
  const Index photons = full_or(500'000);
  const double tolerance = photons == 10'000'000 ? 0.001 : 0.003;
  const Result result = run(tank_flash(photons));
  const auto share = [&](Index count) {
    return static_cast<double>(count) / static_cast<double>(photons);
  };
  const Fates& fates = result.summary.fates;
  const Index at_wall = std::ranges::count(download(result.final_photons.solid), 0);
  EXPECT_NEAR(share(fates.detected), tank_reference::detected, tolerance);
  EXPECT_NEAR(share(fates.surface_absorbed - at_wall), tank_reference::at_sensors, tolerance);
  EXPECT_NEAR(share(at_wall), tank_reference::at_wall, tolerance);
  EXPECT_NEAR(share(fates.bulk_absorbed), tank_reference::in_water, tolerance);
  EXPECT_NEAR(result.summary.mean_detection_time, tank_reference::mean_time, 100 * tolerance);
  EXPECT_EQ(fates.escaped, 0);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(PhotonTransport, WeightedMeansMatchUnweightedOnes) {
  const Isotropic lamp = add_everything();
  const auto run_with = [&](bool weighted, FirstScatter first_scatter) {
    options = {.seed = options.seed + 1, .weighted = weighted, .first_scatter = first_scatter};
    return run(lamp);
  };
  const Result plain = run_with(false, FirstScatter::free);
  const Result weighted = run_with(true, FirstScatter::free);
  const Result forced = run_with(true, FirstScatter::force);
  const Result forbidden = run_with(false, FirstScatter::forbid);
  EXPECT_GT(weighted.summary.hits, 2 * plain.summary.hits);
  EXPECT_EQ(weighted.summary.photons, many);
  EXPECT_GT(forced.summary.detected_weight, 0.1 * plain.summary.detected_weight);
  for (const int power : {0, 1}) {
    const auto moment = [&](double time) { return std::pow(time, power); };
    const std::vector<double> truth = scores(plain, moment);
    const std::vector<double> whole = scores(weighted, moment);
    const std::vector<double> one = scores(forced, moment);
    const std::vector<double> other = scores(forbidden, moment);
    EXPECT_TRUE(has_mean(many, 0, [&](Index i) { return whole[i] - truth[i]; })) << power;
    EXPECT_TRUE(has_mean(many, 0, [&](Index i) { return one[i] + other[i] - truth[i]; })) << power;
    const double sum = std::reduce(whole.begin(), whole.end());
    EXPECT_NEAR(
        weighted.summary.detected_weight * std::pow(weighted.summary.mean_detection_time, power),
        sum, 1e-9 * sum);
  }
}

TEST_P(PhotonTransport, GivesTheSameBytesInAnyBatchesAndOnBothDevices) {
  Isotropic lamp = add_everything();
  lamp.photons = 3000;
  geometry.responses[0] = {Distribution::gaussian(0, 1), Distribution::gaussian(1, 0.3, 0)};
  options = {.seed = 5,
             .weighted = true,
             .repeats = 3,
             .readouts = 2,
             .final_photons = true,
             .track_count = 1000};
  const auto all_bytes = [&](Context& on, const Result& result) {
    return bytes_of(on, result.hits) + bytes_of(on, result.channels) +
           bytes_of(on, result.final_photons) + bytes_of(on, result.tracks);
  };
  const Result here = run(lamp);

  Context small({.threads = 1, .memory_limit = 60'000'000});
  Geometry copy = geometry;
  for (Solid& solid : copy.solids) solid.mesh = shared(to_host(context(), *solid.mesh, small));
  const Result there = propagate(small, Detector(small, copy), {lamp}, options);
  EXPECT_TRUE(all_bytes(context(), here) == all_bytes(small, there));
  EXPECT_EQ(here.summary.mean_detection_time, there.summary.mean_detection_time);
  options.seed = 6;
  EXPECT_NE(run(lamp).summary.mean_detection_time, here.summary.mean_detection_time);
}

TEST_P(PhotonTransport, AStoppedPhotonGoesOnAsIfItHadNotBeen) {
  Isotropic lamp = add_everything();
  lamp.photons = 5000;
  const Result whole = run(lamp);
  options.max_steps = 2;
  const Result begun = run(lamp);
  EXPECT_GT(begun.summary.fates.step_limit, 1000);
  options.max_steps = 1000;
  const Result ended = run(GivenPhotons{begun.final_photons.view()});
  EXPECT_EQ(ended.summary.fates, whole.summary.fates);
  EXPECT_EQ(begun.summary.hits + ended.summary.hits, whole.summary.hits);
  EXPECT_EQ(download(ended.final_photons.position), download(whole.final_photons.position));
  EXPECT_EQ(download(ended.final_photons.time), download(whole.final_photons.time));
}

TEST_P(PhotonTransport, TracksListEveryStep) {
  geometry.surfaces["mirror"] = PlainSurface{.specular = 1};
  geometry.surfaces["black"] = PlainSurface{.absorb = 1};
  add_sheet("vacuum", "vacuum", "mirror");
  add_sheet("vacuum", "vacuum", "black", 50);
  options.track_count = 2;
  const Photons tracks = run(beam_at(45)).tracks;
  EXPECT_THAT(download(tracks.photon), ElementsAre(0, 0, 0, 1, 1, 1));
  EXPECT_THAT(download(tracks.step), ElementsAre(0, 1, 2, 0, 1, 2));
  EXPECT_THAT(download(tracks.solid), ElementsAre(-1, 0, 1, -1, 0, 1));
  EXPECT_THAT(download(tracks.flags), ElementsAre(0, 64, 72, 0, 64, 72));
  EXPECT_LT(length(download(tracks.position)[2] - Vec3d{50, 0, 50}), 0.05);
}

TEST_P(PhotonTransport, ReportsProgressAndCanBeCancelled) {
  add_catcher("vacuum", 10);
  options = {.hits = false};
  context().on_progress([](const Progress& progress) { return progress.stage != "propagating"; });
  EXPECT_THROW(run(Isotropic{.photons = 1'000'000'000'000, .wavelength = 400}), Cancelled);
}

}  // namespace
}  // namespace trilume::photon
