#pragma once

#include "photon/step.h"
#include "spatial/search.h"
#include "spatial/traverse.h"

namespace trilume {
namespace photon {

/// Follows each photon of a batch to its end, and leaves it there.
template <class View, int blocks = 6, int lanes = 16>
struct Transport {
  static constexpr int resident_blocks = blocks;
  static constexpr int refill_lanes = lanes;
  static constexpr Index grain = 1024;

  struct State {
    RayWalk<View> walk;
    CrossingHit tally{};
  };

  struct Memory {
    typename RayWalk<View>::Memory walk;
    Photon photon;
    std::int32_t steps_left;
  };

  View scene;
  StepRules rules;
  Span<Photon> photons;
  std::int32_t max_steps;
  std::uint32_t stopping_flags;
  /// The steps of photons numbered below this are logged.
  Index tracked;
  PhotonLog tracks;

  TRILUME_INLINE void start(Index i, State& /*state*/, Memory& memory) const {
    memory.photon = photons[i];
    memory.steps_left = (memory.photon.flags & stopping_flags) != 0 ? 0 : max_steps;
    if (memory.photon.number < tracked) tracks.add(memory.photon);
  }

  TRILUME_INLINE void start_leg(State& state, Memory& memory) const {
    if (memory.steps_left == 0) return;
    state.tally = CrossingHit::up_to(FLT_MAX);
    state.walk.start(scene, {memory.photon.position, memory.photon.direction}, memory.walk);
  }

  TRILUME_INLINE void visit_node(State& state, Memory& memory) const {
    state.walk.template visit_node<true>(scene, state.tally.t_max(), memory.walk);
  }

  TRILUME_INLINE void visit_item(State& state, Memory& memory) const {
    state.walk.template visit_item<true>(scene, state.tally.t_max(), memory.walk,
                                         [&](const Hit& hit) { return state.tally.add(hit); });
  }

  TRILUME_INLINE bool end_leg(State& state, Memory& memory) const {
    if (memory.steps_left == 0) return false;
    Photon& photon = memory.photon;
    Step::take(rules, state.tally.best, photon);
    if (tracked > 0 && photon.number < tracked) tracks.add(photon);
    if (--memory.steps_left > 0 && (photon.flags & stopping_flags) == 0) return true;
    photons[photon.index] = photon;
    return false;
  }
};

}  // namespace photon

TRILUME_SEARCH(photon::Transport<MeshView>);
TRILUME_SEARCH(photon::Transport<InstancesView>);

}  // namespace trilume
