#pragma once

// The body for a batch of rays, which `cast_rays` in "spatial/ray/cast_rays.h" runs.

#include "spatial/ray/pixel_tiles.h"
#include "spatial/ray/traverse.h"
#include "spatial/search.h"

namespace trilume {

/// `Source` gives the rays, and `Output` stores the result of a hit collector from
/// "spatial/ray/traverse.h":
///
///     Index place(Index i) const;  // in the arrays; -1 when number i stands for no ray
///     Ray ray(Index place) const;
///
///     using HitCollector = ClosestHitCollector;
///     void store(Index place, const Hit& result) const;
template <class View, class Source, class Output>
struct RayBatch {
  static constexpr int block_size = PixelTiles::tile_pixels;
  static constexpr int resident_blocks = 8;
  static constexpr int refill_lanes = 12;
  using SceneView = View;
  using HitCollector = typename Output::HitCollector;
  using Memory = typename RayTraversal<SceneView>::Memory;

  struct State {
    RayTraversal<SceneView> traversal;
    HitCollector collector{};
    Index place = -1;
  };

  SceneView scene;
  Source source;
  Output output;

  TRILUME_INLINE void operator()(Index i) const {
    const Index place = source.place(i);
    if (place >= 0) output.store(place, collect_hits<HitCollector>(scene, source.ray(place)));
  }

  TRILUME_INLINE void start(Index i, State& state, Memory& memory) const {
    state.place = source.place(i);
    if (state.place < 0) return;
    const Ray ray = source.ray(state.place);
    state.collector = collector_for<HitCollector>(ray);
    state.traversal.start(scene, ray, memory);
  }
  TRILUME_INLINE void visit_node(State& state, Memory& memory) const {
    state.traversal.template visit_node<true>(scene, state.collector.t_max(), memory);
  }
  TRILUME_INLINE void visit_item(State& state, Memory& memory) const {
    state.traversal.template visit_item<true>(
        scene, state.collector.t_max(), memory,
        [&](const Hit& hit) { return state.collector.add(hit); });
  }
  TRILUME_INLINE void finish(const State& state, const Memory& /*memory*/) const {
    if (state.place >= 0) output.store(state.place, state.collector.result());
  }
};

}  // namespace trilume
