#include "photon/geometry/traversal_hints.h"

#include <random>

#include "trilume/spatial/raycast.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "photon/photon_test.h"
#include "photon/transport/transport_kernels.h"
#include "spatial/scene_state.h"
#include "spatial/search_pool.h"

namespace trilume::photon {
namespace {

class PhotonHints : public PhotonTest {
 protected:
  static constexpr int rings = 150;

  /// Rings in a hall, some alone, some linked, and some through its wall.
  Scene make_hall() {
    std::vector<Instance> instances{{0}};
    for (int k = 0; k < rings; ++k) {
      instances.push_back({1, Matrix4::translation(cast<double>(draw(50))) *
                                  Matrix4::rotation(cast<double>(draw(180)))});
    }
    return {context(),
            {shared(make_icosphere(context(), 50, 1)), shared(make_torus(context(), 3, 1, 12, 6))},
            instances};
  }

  Vec3f draw(float reach) {
    std::uniform_real_distribution<float> within(-reach, reach);
    return {within(random_), within(random_), within(random_)};
  }

 private:
  std::mt19937 random_{1};
};

TEST_P(PhotonHints, ChangeNoHit) {
  const Scene scene = make_hall();
  std::vector<Photon> photons(100'000);
  std::vector<Vec3f> origins;
  std::vector<Vec3f> directions;
  for (std::size_t i = 0; i < photons.size(); ++i) {
    const auto near = static_cast<std::int32_t>(i % (rings + 1));
    const Vec3d middle = transform_point(scene.instances()[near].transform, {});
    photons[i].position = origins.emplace_back(cast<float>(middle) + draw(4));
    photons[i].direction = directions.emplace_back(normalized(draw(1)));
    // A hint may be missing, or wrong.
    photons[i].instance = i % 7 == 0 ? near - 1 : near;
  }
  ASSERT_EQ(scene.origin(), Vec3d{});
  const Hits plain = raycast(context(), scene, Rays{upload(origins), upload(directions), 0});

  const TraversalHints hints(context(), scene, 0);
  Buffer<Photon> flying = upload(photons);
  Buffer<std::uint32_t> queue(context(), flying.size());
  fill_sequence(context(), queue);
  Buffer<Hit> hits(context(), flying.size());
  with_scene_view(scene, [&]<class SceneView>(const SceneView& view) {
    if constexpr (has_instances<SceneView>) {
      const HintedView hinted = hints.view(view);
      const auto is_alone =
          download(View<const std::uint8_t>(hinted.is_alone, rings + 1, context().device()));
      EXPECT_THAT(std::ranges::count(is_alone, 1),
                  testing::AllOf(testing::Gt(30), testing::Lt(rings - 30)));
      EXPECT_THAT(hinted.hollow.radius, testing::AllOf(testing::Gt(45), testing::Lt(47)));
      search_each(context(), hits.size(),
                  CastPhotonRays<HintedView>{hinted, {flying, queue}, {hits}});
    }
  });
  std::vector<float> t;
  std::vector<std::int32_t> instances;
  for (const Hit& hit : download(hits)) {
    t.push_back(hit.found() ? hit.t : INFINITY);
    instances.push_back(hit.instance);
  }
  EXPECT_TRUE(t == download(plain.t));
  EXPECT_TRUE(instances == download(plain.instance));
}

TRILUME_ON_EACH_DEVICE(PhotonHints);

}  // namespace
}  // namespace trilume::photon
