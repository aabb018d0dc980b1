#pragma once

// Batches of incoherent BVH traversals, called searches here. Run one after another, they leave a
// CPU waiting for memory, and most lanes of a GPU's warp waiting for the longest. So a body
// describes a search as steps, and a schedule interleaves the steps of many searches:
//
//     struct Body {
//       struct State;   // has `traversal`, with `done()`, `at_item()` and `next_read(scene)`
//       struct Memory;  // the stack, apart from the state so that the state fits in registers
//       static constexpr int resident_blocks;  // of 128 threads on each GPU multiprocessor
//       static constexpr int refill_lanes;     // how many of a warp must be idle for a refill
//       SceneView scene;
//       void start(Index i, State&, Memory&) const;
//       void visit_node(State&, Memory&) const;
//       void visit_item(State&, Memory&) const;
//       void finish(const State&, Memory&) const;
//     };
//     TRILUME_SEARCH(Body);
//
// A search may have several legs, as a photon's path has. In place of `finish`, its body then has
//
//       void start_leg(State&, Memory&) const;  // after `start`, and after each leg but the last
//       bool end_leg(State&, Memory&) const;    // true when another follows
//
// As with "core/parallel/kernel.h", the body stands in a `*_kernels.h` header. `search_each` in
// "spatial/search_pool.h" runs it.

#include "core/parallel/kernel.h"

namespace trilume {

template <class Body>
concept HasLegs = requires { &Body::end_leg; };

template <class Body>
void search_each(Cuda on, Index count, const Body& body);

}  // namespace trilume

#ifdef __CUDACC__
#include "spatial/search_warps.cuh"
#define TRILUME_SEARCH(...) template void search_each(Cuda, Index, const __VA_ARGS__&)
#else
#define TRILUME_SEARCH(...) static_assert(std::is_trivially_copyable_v<__VA_ARGS__>)
#endif
