#pragma once

// Two schedules for moving photons, with the same results. While there are many, one kernel casts
// all their rays and another takes all their steps, so that each keeps a GPU's warps full: the
// wavefront schedule of Laine, Karras and Aila (2013, "Megakernels Considered Harmful"). The rest
// are followed to their ends by one megakernel, which needs no launch for each step.

#include "photon/transport/step.h"
#include "spatial/ray/ray_batch.h"

namespace trilume {
namespace photon {

TRILUME_INLINE Ray ray_of(const Photon& photon) {
  return {.origin = photon.position, .direction = photon.direction, .home = photon.instance};
}

/// The photons of a batch that are still to move.
struct ActivePhotons {
  Span<Photon> photons;
  Span<const std::uint32_t> queue;

  TRILUME_INLINE Photon& operator[](Index i) const { return photons[queue[i]]; }
  TRILUME_INLINE static Index place(Index i) { return i; }
  TRILUME_INLINE Ray ray(Index i) const { return ray_of((*this)[i]); }
};

struct Stepper {
  StepParams params;
  std::uint32_t stopping_flags;
  /// The steps of photons numbered below this are logged.
  Index tracked;
  PhotonLog tracks;

  TRILUME_INLINE bool goes_on(const Photon& photon) const {
    if (tracked > 0 && photon.number < tracked) tracks.add(photon);
    return (photon.flags & stopping_flags) == 0;
  }

  TRILUME_INLINE bool step(const Hit& hit, Photon& photon) const {
    Step::take(params, hit, photon);
    return goes_on(photon);
  }
};

/// The queue for the next wavefront. The photons of one warp stay together in it.
struct NextQueue {
  Span<std::uint32_t> queue;
  std::uint32_t* count;

  TRILUME_INLINE void add_if(bool is_wanted, std::uint32_t index) const {
    const std::uint32_t place = atomic_reserve(*count, is_wanted ? 1 : 0);
    if (is_wanted) queue[place] = index;
  }
};

/// Makes sort keys from a photon's cell and direction, so that neighbouring rays are coherent.
/// Photons that were given with a terminal flag sort last, and the others are counted.
struct MakeCoherenceKeys {
  Stepper stepper;
  Span<const Photon> photons;
  /// The lowest corner of the scene's bounding box, and one over its longest side.
  Vec3f corner;
  float per_size;
  Span<std::uint32_t> keys;

  TRILUME_HD Index operator()(Index i) const {
    const bool is_alive = stepper.goes_on(photons[i]);
    keys[i] = is_alive ? key_of(photons[i]) : UINT32_MAX;
    return is_alive ? 1 : 0;
  }

  TRILUME_INLINE std::uint32_t key_of(const Photon& photon) const {
    const auto cell = [](float fraction, float cells) {
      return static_cast<std::uint32_t>(minimum(maximum(fraction * cells, 0.0f), cells - 1));
    };
    const Vec3f place = (photon.position - corner) * per_size;
    const Vec3f d = photon.direction;
    // The octahedral map takes each hemisphere to a square, which is ordered by Morton code.
    const float per_sum = 0.5f / (std::fabs(d.x) + std::fabs(d.y) + std::fabs(d.z));
    const std::uint32_t u = cell(0.5f + (d.x + d.y) * per_sum, 512);
    const std::uint32_t v = cell(0.5f + (d.x - d.y) * per_sum, 512);
    std::uint32_t key = cell(place.x, 15) << 9 | cell(place.y, 15) << 5 | cell(place.z, 15) << 1 |
                        (d.z < 0 ? 1 : 0);
    TRILUME_UNROLL
    for (int bit = 8; bit >= 0; --bit) key = key << 2 | (u >> bit & 1U) << 1 | (v >> bit & 1U);
    return key;
  }
};

struct NextHits {
  using HitCollector = CrossingHit;
  Span<Hit> hits;

  TRILUME_INLINE void store(Index i, const Hit& hit) const { hits[i] = hit; }
};

template <class View>
using CastPhotonRays = RayBatch<View, ActivePhotons, NextHits>;

struct TakeSteps {
  static constexpr int block_size = 128;
  Stepper stepper;
  ActivePhotons active;
  Span<const Hit> hits;
  NextQueue next;

  TRILUME_HD void operator()(Index i) const {
    Photon photon = active[i];
    const bool goes_on = stepper.step(hits[i], photon);
    active.photons[photon.index] = photon;
    next.add_if(goes_on, photon.index);
  }
};

template <class View>
struct FollowToEnd {
  static constexpr int resident_blocks = 4;
  static constexpr int refill_lanes = 24;
  static constexpr Index grain = 1024;

  struct State {
    RayTraversal<View> traversal;
    CrossingHit tally{};
  };

  struct Memory {
    typename RayTraversal<View>::Memory traversal;
    Photon photon;
    std::int32_t steps_left;
  };

  View scene;
  Stepper stepper;
  ActivePhotons active;
  /// The number of steps that each photon may still take, which is at least 1.
  std::int32_t max_steps;

  TRILUME_INLINE void start(Index i, State& /*state*/, Memory& memory) const {
    memory.photon = active[i];
    memory.steps_left = max_steps;
  }

  TRILUME_INLINE void start_leg(State& state, Memory& memory) const {
    state.tally = CrossingHit::up_to(FLT_MAX);
    state.traversal.start(scene, ray_of(memory.photon), memory.traversal);
  }

  TRILUME_INLINE void visit_node(State& state, Memory& memory) const {
    state.traversal.template visit_node<true>(scene, state.tally.t_max(), memory.traversal);
  }

  TRILUME_INLINE void visit_item(State& state, Memory& memory) const {
    state.traversal.template visit_item<true>(scene, state.tally.t_max(), memory.traversal,
                                              [&](const Hit& hit) { return state.tally.add(hit); });
  }

  TRILUME_INLINE bool end_leg(State& state, Memory& memory) const {
    if (stepper.step(state.tally.best, memory.photon) && --memory.steps_left > 0) return true;
    active.photons[memory.photon.index] = memory.photon;
    return false;
  }
};

}  // namespace photon

TRILUME_REDUCTION(photon::MakeCoherenceKeys);
TRILUME_KERNEL(photon::CastPhotonRays<MeshView>);
TRILUME_KERNEL(photon::CastPhotonRays<HintedView>);
TRILUME_SEARCH(photon::CastPhotonRays<MeshView>);
TRILUME_SEARCH(photon::CastPhotonRays<HintedView>);
TRILUME_KERNEL(photon::TakeSteps);
TRILUME_SEARCH(photon::FollowToEnd<MeshView>);
TRILUME_SEARCH(photon::FollowToEnd<HintedView>);

}  // namespace trilume
