#pragma once

// The GPU schedule of "spatial/search.h": persistent threads with dynamic fetch (Aila and Laine
// 2009, "Understanding the Efficiency of Ray Traversal on GPUs"). Warps stay resident, give new
// searches to their idle lanes, and postpone items until several lanes have one.

#include "core/cuda/check.cuh"

namespace trilume {
namespace detail {

constexpr int search_block_size = 128;
/// How many lanes must be at an item for a round of items.
constexpr int item_lanes = 8;

template <class Body>
__global__ void __launch_bounds__(search_block_size, Body::resident_blocks)
    search_kernel(Index count, const __grid_constant__ Body body) {
  constexpr unsigned warp_size = 32;
  const unsigned lanes_before = (1U << (threadIdx.x % warp_size)) - 1;
  // Warps take runs of 32 searches in turn. Over many runs the load evens out, and no shared
  // counter is needed.
  const auto search_number = [&](std::uint32_t taken) {
    return Index{taken / warp_size} * gridDim.x * search_block_size +
           (blockIdx.x * search_block_size + threadIdx.x / warp_size * warp_size +
            taken % warp_size);
  };
  typename Body::State state;
  typename Body::Memory memory;
  std::uint32_t taken = 0;
  bool started = false;
  int refill_at = Body::refill_lanes;
  while (true) {
    unsigned idle = __ballot_sync(whole_warp, state.traversal.done());
    if (__popc(idle) >= refill_at) {
      const auto take_next = [&] {
        const Index i = search_number(taken + __popc(idle & lanes_before));
        started = i < count;
        if (started) body.start(i, state, memory);
      };
      if constexpr (HasLegs<Body>) {
        // Lanes that continue a search and lanes that start a new one then begin their legs
        // together.
        const bool has_arrived = state.traversal.done();
        if (has_arrived && started) started = body.end_leg(state, memory);
        idle = __ballot_sync(whole_warp, !started);
        if (!started) take_next();
        __syncwarp();
        if (has_arrived && started) body.start_leg(state, memory);
      } else if (state.traversal.done()) {
        if (started) body.finish(state, memory);
        take_next();
      }
      if (!__any_sync(whole_warp, started)) return;
      taken += __popc(idle);
      if (search_number(taken) >= count) refill_at = warp_size;
    }
    if (!state.traversal.done() && !state.traversal.at_item()) body.visit_node(state, memory);
    while (true) {
      const unsigned waiting = __ballot_sync(whole_warp, state.traversal.at_item());
      if (waiting == 0) break;
      if (__popc(waiting) < item_lanes &&
          waiting != __ballot_sync(whole_warp, !state.traversal.done()))
        break;
      if (state.traversal.at_item()) body.visit_item(state, memory);
    }
  }
}

}  // namespace detail

template <class Body>
void search_each(Cuda on, Index count, const Body& body) {
  const Index blocks = minimum(divide_up(count, detail::search_block_size),
                               Index{Body::resident_blocks} * on.multiprocessors());
  launch(on, detail::search_kernel<Body>, blocks, detail::search_block_size, count, body);
}

}  // namespace trilume
