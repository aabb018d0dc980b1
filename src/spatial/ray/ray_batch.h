#pragma once

// The body for a batch of rays, which `cast_rays` in "spatial/ray/cast_rays.h" runs.

#include "spatial/ray/exact_ray.h"
#include "spatial/ray/pixel_tiles.h"
#include "spatial/ray/traverse.h"
#include "spatial/search.h"

namespace trilume {

/// Turns the t of a traversal's hit into the caller's.
struct CallerT {
  bool is_advanced;
  /// This is set only for a ray that is advanced.
  RayAdvance change;

  TRILUME_INLINE float operator()(float t) const {
    return is_advanced ? static_cast<float>(change.given_t(t)) : t;
  }
};

/// `Source` gives the rays, and `Output` stores the result of a hit collector from
/// "spatial/ray/traverse.h":
///
///     Index place(Index i) const;  // in the arrays; -1 when number i stands for no ray
///     Ray ray(Index place) const;
///
///     using HitCollector = ClosestHitCollector;
///     void store(Index place, const Hit& result) const;
///
/// A source may also be the `RayArrays` of a caller, whose rays pass the surface that they start on
/// and may be advanced.
template <class View, class Source, class Output>
struct RayBatch {
  static constexpr int block_size = PixelTiles::tile_pixels;
  static constexpr int resident_blocks = 8;
  using SceneView = View;
  using HitCollector = typename Output::HitCollector;
  static constexpr bool is_callers = requires { &Source::self_hit; };
  static constexpr int refill_lanes = is_callers ? 10 : 12;

  /// What is needed only when the ray ends is here too, and not in registers.
  struct Memory : RayTraversal<SceneView>::Memory {
    Index place;
    CallerT caller_t;
  };

  struct State {
    RayTraversal<SceneView> traversal;
    HitCollector collector{};
  };

  SceneView scene;
  Source source;
  Output output;

  TRILUME_INLINE void operator()(Index i) const {
    static_assert(!is_callers, "a caller's rays take the steps below");
    const Index place = source.place(i);
    if (place >= 0) output.store(place, collect_hits<HitCollector>(scene, source.ray(place)));
  }

  TRILUME_INLINE void start(Index i, State& state, Memory& memory) const {
    // This frees the registers of the last ray, which advancing the next one would otherwise spill.
    if constexpr (is_callers && compiled_for_gpu) state = {};
    const Index place = memory.place = source.place(i);
    if (place < 0) return;
    const Ray ray = load(place, memory.caller_t);
    state.collector = collector_for<HitCollector>(ray);
    state.traversal.start(scene, ray, memory);
  }
  TRILUME_INLINE void visit_node(State& state, Memory& memory) const {
    state.traversal.template visit_node<true>(scene, state.collector.t_max(), memory);
  }
  /// Returns true when the ray needs no more hits. The test for a self-hit may be left out for a
  /// ray whose `t_min` is not negative.
  template <bool incoherent = true, bool tests_self_hits = true>
  TRILUME_INLINE bool visit_item(State& state, Memory& memory) const {
    return state.traversal.template visit_item<incoherent>(
        scene, state.collector.t_max(), memory, [&](const TriangleHit& hit) {
          return (!tests_self_hits || counts(state.traversal.t_min(), hit)) &&
                 state.collector.add(hit);
        });
  }
  TRILUME_INLINE void finish(const State& state, const Memory& memory) const {
    if (memory.place >= 0) store(memory.place, state.collector, memory.caller_t);
  }

  TRILUME_INLINE Ray load(Index place, [[maybe_unused]] CallerT& caller_t) const {
    if constexpr (is_callers) {
      return source.ray(place, caller_t);
    } else {
      return source.ray(place);
    }
  }

  /// Whether a hit within the ray's interval goes to its collector.
  TRILUME_INLINE bool counts([[maybe_unused]] float t_min,
                             [[maybe_unused]] const TriangleHit& hit) const {
    if constexpr (is_callers) {
      return !source.is_self_hit(scene, t_min, hit);
    } else {
      return true;
    }
  }

  TRILUME_INLINE void store(Index place, const HitCollector& collector,
                            [[maybe_unused]] const CallerT& caller_t) const {
    auto result = collector.result();
    if constexpr (is_callers && std::is_same_v<HitCollector, ClosestHitCollector>) {
      if (result.found()) result.t = caller_t(result.t);
    }
    output.store(place, result);
  }
};

}  // namespace trilume
