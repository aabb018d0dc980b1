#pragma once

// A warp takes its patch of a picture through the top of the BVH as a `WarpBeam`, and each ray
// traverses the rest alone. Rays too incoherent to make a beam go alone from the root.

#include "spatial/ray/warp_beam.cuh"

namespace trilume {
namespace detail {

template <bool tests_self_hits, class Batch>
__device__ __forceinline__ void cast_patch(const Batch& batch, typename Batch::State& state,
                                           typename Batch::Memory& memory,
                                           WarpBeam::SharedState& shared) {
  static_assert(!has_hints<typename Batch::SceneView>, "a hinted ray may start in an instance");
  auto& traversal = state.traversal;
  auto& collector = state.collector;
  bool wants_hits = !traversal.done();
  const auto limit = [&] {
    return wants_hits ? std::fabs(collector.t_max() * traversal.ray().t_scale) : -1;
  };

  WarpBeam beam(batch.scene.nodes, top_level_slack(batch.scene), shared);
  if (beam.start(traversal.ray(), wants_hits)) traversal.go_to(no_node, {}, memory);
  do {
    std::uint32_t waiting = beam.done() ? 0 : beam.advance(traversal.ray(), limit());
    // The lanes must leave this loop together: after one that they leave singly, CUDA 13.0 can
    // compile the beam's `__syncwarp` to nothing.
    while (true) {
      if (traversal.done() && waiting != 0) {
        const int next = lowest_bit(waiting);
        const bool is_in_reach = beam.time_of(next) <= limit();
        waiting = is_in_reach ? waiting & (waiting - 1) : 0;
        const Handover& handover = beam.handover(next);
        if (is_in_reach) traversal.go_to(handover.node(), handover.items(), memory);
      }
      if (__all_sync(whole_warp, traversal.done())) break;
      if (!traversal.done() && !traversal.at_item())
        traversal.visit_node(batch.scene, collector.t_max(), memory);
      if (traversal.at_item() && batch.template visit_item<false, tests_self_hits>(state, memory))
        wants_hits = false;
    }
  } while (!beam.done());
}

template <class Batch>
__global__ void __launch_bounds__(PixelTiles::tile_pixels, Batch::resident_blocks)
    tiles_kernel(const __grid_constant__ Batch batch) {
  __shared__ WarpBeam::SharedState shared[PixelTiles::tile_pixels / WarpBeam::lanes];
  WarpBeam::SharedState& own = shared[threadIdx.x / WarpBeam::lanes];
  typename Batch::State state;
  typename Batch::Memory memory;
  batch.start(thread_index(), state, memory);
  // A camera is seldom near a surface, and the mere presence of the test costs the loop 3%.
  if (Batch::is_callers &&
      __any_sync(whole_warp, !state.traversal.done() && state.traversal.t_min() < 0)) {
    cast_patch<true>(batch, state, memory, own);
  } else {
    cast_patch<false>(batch, state, memory, own);
  }
  batch.finish(state, memory);
}

}  // namespace detail

template <class Batch>
void cast_tiles(Cuda on, Index count, const Batch& batch) {
  constexpr int tile = PixelTiles::tile_pixels;
  launch(on, detail::tiles_kernel<Batch>, count / tile, tile, batch);
}

}  // namespace trilume
