#pragma once

#include "spatial/point/point_batch.h"
#include "spatial/point/point_traversal.h"
#include "spatial/search.h"

namespace trilume {

/// The caller's `BasicDistancesView`, as kernels see it. An array that is not wanted is empty.
struct DistanceArrays {
  Span<float> distance;
  Span<std::int32_t> triangle;
  Span<std::int32_t> instance;
  Span<Vec3f> point32;
  Span<Vec3d> point64;
  Span<Vec2f> uv;
  Vec3d scene_origin;
  /// Whether each point is inside. It is empty when distances are unsigned.
  Span<const std::uint8_t> inside;

  TRILUME_INLINE void store(Index i, const Closest& closest) const {
    if (!distance.empty()) {
      const auto size = static_cast<float>(std::sqrt(closest.at.squared_distance));
      distance[i] = !inside.empty() && inside[i] != 0 && size > 0 ? -size : size;
    }
    if (!triangle.empty()) triangle[i] = closest.triangle;
    if (!instance.empty()) instance[i] = closest.instance;
    if (!point32.empty()) point32[i] = cast<float>(closest.point + scene_origin);
    if (!point64.empty()) point64[i] = closest.point + scene_origin;
    if (!uv.empty())
      uv[i] = {static_cast<float>(closest.at.weights.x), static_cast<float>(closest.at.weights.y)};
  }
};

template <class SceneView>
struct FindClosest {
  static constexpr Index grain = 256;
  static constexpr int resident_blocks = 5;
  static constexpr int refill_lanes = 8;
  using Memory = typename PointTraversal<SceneView>::Memory;

  struct State {
    PointTraversal<SceneView> traversal;
    /// The point's index in the caller's arrays, or -1 once its result is stored.
    Index place = -1;
  };

  SceneView scene;
  PointBatch batch;
  double max_distance;
  DistanceArrays results;

  TRILUME_INLINE void start(Index i, State& state, Memory& memory) const {
    state.place = batch.place(i);
    const Vec3d point = batch.points.exact(state.place);
    if (is_within_reach(point)) {
      state.traversal.start(scene, point, max_distance, memory);
    } else {
      results.store(state.place, {.at = {NAN, {}}});
      state.place = -1;
    }
  }
  TRILUME_INLINE void visit_node(State& state, Memory& memory) const {
    state.traversal.visit_node(scene, memory);
  }
  TRILUME_INLINE void visit_item(State& state, Memory& memory) const {
    state.traversal.visit_item(scene, memory);
  }
  TRILUME_INLINE void finish(const State& state, Memory& memory) const {
    if (state.place >= 0) results.store(state.place, state.traversal.result(scene, memory));
  }
};
TRILUME_SEARCH(FindClosest<MeshView>);
TRILUME_SEARCH(FindClosest<InstancesView>);

}  // namespace trilume
