// Tests solids whose triangles face the wrong way, by the absorption along a known path and against
// their sound twins.

#include <random>

#include "photon/files/shard_record.h"
#include "photon/photon_test.h"

namespace trilume::photon {
namespace {

/// A cube about a point on the x axis.
struct CubeShell {
  float x;
  float reach;
  bool faces_inward = false;
  const char* inside = "ink";
  const char* outside = "vacuum";
};

class PhotonOrientation : public PhotonTest {
 protected:
  static constexpr Index photons = 4000;
  static constexpr double absorption_length = 4;

  /// Makes the geometry one solid of these cubes, in which the triangles `flipped` are reversed.
  void make(const std::vector<CubeShell>& cubes, const std::vector<int>& flipped = {}) {
    geometry.materials["ink"] = {.absorption_length = absorption_length};
    geometry.materials["air"] = {};
    shape = {};
    std::vector<std::string> insides;
    std::vector<std::string> outsides;
    std::vector<std::int32_t> owners;
    for (const CubeShell& one : cubes) {
      const auto first = static_cast<std::int32_t>(shape.positions.size());
      for (const Vec3f p : cube().positions)
        shape.positions.push_back(p * one.reach + Vec3f{one.x, 0, 0});
      for (Vec3i t : cube().triangles) {
        if (one.faces_inward) std::swap(t.y, t.z);
        shape.triangles.push_back(t + Vec3i{first, first, first});
        owners.push_back(static_cast<std::int32_t>(insides.size()));
      }
      insides.emplace_back(one.inside);
      outsides.emplace_back(one.outside);
    }
    for (const int k : flipped) std::swap(shape.triangles[k].y, shape.triangles[k].z);
    geometry.solids.clear();
    warnings().clear();
    add(shape.on(context()), {insides, owners}, {outsides, owners});
  }

  static Beam along_x(double from) {
    return {.position = {from, 0.1, 0.2},
            .direction = {1, 0, 0},
            .photons = photons,
            .wavelength = 400};
  }

  /// Whether a beam along the x axis loses what this length of ink absorbs, with no warning.
  testing::AssertionResult crosses_ink(double path) {
    const Index escaped = run(along_x(-20)).summary.fates.escaped;
    if (!warnings().empty()) return testing::AssertionFailure() << warnings()[0];
    return is_share(escaped, photons, std::exp(-path / absorption_length));
  }

  /// Whether the detector uses the solid's own mesh.
  bool is_kept() {
    return Detector(context(), geometry).geometry().solids[0].mesh == geometry.solids[0].mesh;
  }

  static std::vector<int> half_of(int triangles, std::uint32_t seed) {
    std::mt19937 random(seed);
    std::vector<int> chosen;
    for (int k = 0; k < triangles; ++k) {
      if (random() % 2 == 0) chosen.push_back(k);
    }
    return chosen;
  }

  Shape shape;
};
TRILUME_ON_EACH_DEVICE(PhotonOrientation);

TEST_P(PhotonOrientation, FlippedFacesGiveTheSoundTwinsBytes) {
  const std::vector<CubeShell> cubes{{0, 2, false, "glass"}, {0, 1, true, "glass"}, {5, 1}};
  const std::vector<Source> flash{
      Isotropic{.positions = {{0.1, 0.2, 0.3}}, .photons = 500, .wavelength = 400}};
  const auto outcome = [&] {
    return fingerprint(context(), Detector(context(), geometry), flash, options) +
           bytes_of(context(), run(flash).final_photons);
  };
  make(cubes);
  EXPECT_TRUE(is_kept());
  const std::string sound = outcome();
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    make(cubes, half_of(36, seed));
    EXPECT_TRUE(outcome() == sound) << seed;
    EXPECT_THAT(warnings(), IsEmpty());
    EXPECT_EQ(download(geometry.solids[0].mesh->triangles), shape.triangles);
  }
}

TEST_P(PhotonOrientation, OneFlippedFaceChangesNoPath) {
  for (int k = 0; k < 24; ++k) {
    make({{0, 2}, {0, 0.5f, true}}, {k});
    EXPECT_TRUE(crosses_ink(3)) << k;
  }
  make({{0, 1}}, half_of(12, 1));
  EXPECT_TRUE(crosses_ink(2));
}

TEST_P(PhotonOrientation, MirroredPartsAreTurnedWithTheirCavities) {
  make({{0, 1}, {5, 2, true}});
  EXPECT_TRUE(crosses_ink(6));
  make({{-5, 1, true}, {0, 0.5f}, {5, 1, true}});
  EXPECT_TRUE(crosses_ink(5));
  // The mirrored part is hollow, and has an island in its cavity.
  make({{-5, 1}, {0, 3, true}, {0, 2}, {0, 0.5f, true}});
  EXPECT_TRUE(crosses_ink(5));
}

TEST_P(PhotonOrientation, NestedShellsFollowTheirMaterials) {
  // These are two envelopes, as a photomultiplier has. The inner one is mirrored, and then both.
  make({{0, 2}, {0, 1, true, "air", "ink"}});
  EXPECT_TRUE(crosses_ink(2));
  make({{-5, 1}, {0, 2, true}, {0, 1, true, "air", "ink"}});
  EXPECT_TRUE(crosses_ink(4));
  make({{0, 2}, {0, 1, false, "air", "ink"}}, half_of(24, 2));
  EXPECT_TRUE(crosses_ink(2));
}

TEST_P(PhotonOrientation, MaterialsThatAllowForTheFacingAreKept) {
  make({{0, 1}, {5, 1, true, "vacuum", "ink"}});
  EXPECT_TRUE(is_kept());
  EXPECT_TRUE(crosses_ink(4));

  const std::vector<int> flipped = half_of(12, 1);
  make({{0, 1}}, flipped);
  std::vector<std::int32_t> is_flipped(12);
  for (const int k : flipped) is_flipped[k] = 1;
  geometry.solids[0].inside = {{"ink", "vacuum"}, is_flipped};
  geometry.solids[0].outside = {{"vacuum", "ink"}, is_flipped};
  EXPECT_TRUE(is_kept());
  EXPECT_TRUE(is_share(run(along_x(-20)).summary.fates.escaped, photons, std::exp(-0.5)));
}

TEST_P(PhotonOrientation, AWhollyInvertedSolidEnclosesItsOutside) {
  for (const std::vector<int>& flipped : std::vector<std::vector<int>>{{}, {0}, {5, 20}}) {
    make({{0, 2, true, "vacuum", "ink"}, {0, 1, false, "vacuum", "ink"}}, flipped);
    EXPECT_EQ(is_kept(), flipped.empty());
    warnings().clear();
    EXPECT_TRUE(is_share(run(along_x(-20)).summary.fates.escaped, photons, std::exp(-0.5)));
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("is inverted")));
  }
}

TEST_P(PhotonOrientation, AHoleStopsNoMendingButASheetIsKept) {
  make({{0, 1}}, {0});
  shape.triangles.pop_back();
  geometry.solids[0] = {.mesh = shared(shape.on(context())), .inside = "ink", .outside = "vacuum"};
  const Detector detector(context(), geometry);
  EXPECT_EQ(download(detector.geometry().solids[0].mesh->triangles)[0], cube().triangles[0]);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("is open")));

  warnings().clear();
  geometry.solids[0].sheet = true;
  EXPECT_TRUE(is_kept());
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("inverted against their neighbours")));
}

}  // namespace
}  // namespace trilume::photon
