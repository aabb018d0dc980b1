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

/// From very far away, even float64 gives all of a scene one distance. A point beyond the horizon
/// is therefore pulled in toward the scene's box, and its closest point is sought from there.
class Horizon {
 public:
  /// Both are relative to the scene's origin.
  Horizon(const Box3d& box, const ExactSphere& sphere)
      : box_(box.empty() ? Box3d{{}, {}} : box),
        center_(sphere.center),
        limit_(0x1p20 * sphere.radius),
        pulled_gap_(0x1p16 * sphere.radius) {}

  TRILUME_INLINE bool holds(Vec3d point) const {
    const Vec3d size = absolute(point - center_);
    return size.x <= limit_ && size.y <= limit_ && size.z <= limit_;
  }
  /// Returns a lower bound on a point's distance.
  TRILUME_INLINE double gap_to(Vec3d point) const {
    return max_component(absolute(point - nearest_to(point)));
  }
  TRILUME_INLINE Vec3d pulled_in(Vec3d point) const {
    const Vec3d nearest = nearest_to(point);
    return nearest + (point - nearest) * (pulled_gap_ / gap_to(point));
  }
  /// Whether a search that has found this squared distance may have been pulled in.
  TRILUME_INLINE bool may_have_pulled(double squared) const {
    return squared > pulled_gap_ * pulled_gap_ / 2;
  }

 private:
  TRILUME_INLINE Vec3d nearest_to(Vec3d point) const {
    return minimum(maximum(point, box_.min), box_.max);
  }

  Box3d box_;
  Vec3d center_;
  double limit_;
  double pulled_gap_;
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
  Horizon horizon;

  TRILUME_INLINE void start(Index i, State& state, Memory& memory) const {
    state.place = batch.place(i);
    Vec3d point = batch.points.exact(state.place);
    double reach = max_distance;
    if (!horizon.holds(point)) {
      const bool is_valid = is_finite(point);
      if (!is_valid || horizon.gap_to(point) > max_distance) {
        results.store(state.place, {.at = {is_valid ? INFINITY : NAN, {}}});
        state.place = -1;
        return;
      }
      point = horizon.pulled_in(point);
      reach = INFINITY;
    }
    state.traversal.start(scene, point, reach, memory);
  }
  TRILUME_INLINE void visit_node(State& state, Memory& memory) const {
    state.traversal.visit_node(scene, memory);
  }
  TRILUME_INLINE void visit_item(State& state, Memory& memory) const {
    state.traversal.visit_item(scene, memory);
  }
  TRILUME_INLINE void finish(const State& state, Memory& memory) const {
    if (state.place < 0) return;
    Closest closest = state.traversal.result(scene, memory);
    if (closest.triangle >= 0 && horizon.may_have_pulled(closest.at.squared_distance)) {
      const Vec3d way = batch.points.exact(state.place) - closest.point;
      closest.at.squared_distance = dot(way, way);
      if (closest.at.squared_distance > max_distance * max_distance) closest = {};
    }
    results.store(state.place, closest);
  }
};
TRILUME_SEARCH(FindClosest<MeshView>);
TRILUME_SEARCH(FindClosest<InstancesView>);

}  // namespace trilume
